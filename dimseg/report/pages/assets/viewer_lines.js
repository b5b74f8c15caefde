// Draws turns as lines of words with a lane under them for each dimension.
// Users' text only ever reaches the page through textContent.

const LANE_NAMES = {
  autoFeedback: "auto-feedback", alloFeedback: "allo-feedback", turnManagement: "turn", timeManagement: "time",
  ownCommunicationManagement: "own speech", partnerCommunicationManagement: "partner's speech",
  discourseStructuring: "structuring", socialObligationsManagement: "social", contactManagement: "contact",
  taskManagement: "task management",
};
const GUTTER = 84 + 130 + 36 + 60;
const ruler = document.createElement("canvas").getContext("2d");

function element(tag, className, text, parent) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  if (text) made.textContent = text;
  parent?.append(made);
  return made;
}

function shape(tag, attributes, parent) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  parent.append(made);
  return made;
}

const clock = (time) => `${Math.floor(time / 60)}:${(time % 60).toFixed(1).padStart(4, "0")}`;
const colourOf = (dialogue, dimension) => `var(--c${dialogue.colours[dialogue.dimensions.indexOf(dimension)]})`;
const captionOf = (segment) => `${segment.differs ? "≠ " : ""}${segment.function}${segment.to === null ? "" : " ↩"}`;

// A drawn segment with no words gets a stand-in, in a turn of its own at its time.
function prepare(dialogue) {
  dialogue.segments.forEach((segment, index) => {
    segment.index = index;
    if (segment.words.length) return;
    segment.words = [dialogue.text.push("(no words)") - 1];
    dialogue.vocal.push(segment.words[0]);
    const start = segment.parts[0][0];
    const later = dialogue.turns.findIndex((turn) => turn.start > start);
    dialogue.turns.splice(later < 0 ? dialogue.turns.length : later, 0, { speaker: segment.speaker, start, words: segment.words });
  });
  dialogue.isVocal = new Set(dialogue.vocal);
}

// Cuts a turn into lines that fit. A label that is wider than its words widens them.
function linesOf(dialogue, turn, beginning, width) {
  const lines = [[]];
  let used = 0;
  for (const word of turn.words) {
    const captions = (beginning.get(word) ?? []).filter((segment) => segment.words.length < 4);
    const size = Math.max(ruler.measureText(dialogue.text[word]).width + 6, ...captions.map((s) => 6.6 * captionOf(s).length + 12));
    if (used + size > width && used) {
      lines.push([]);
      used = 0;
    }
    lines.at(-1).push(word);
    used += size;
  }
  return lines;
}

function drawTurns(dialogue, segments, names, container, skipEmpty) {
  ruler.font = getComputedStyle(container).font;
  const beginning = Map.groupBy(segments, (segment) => segment.words[0]);
  const width = Math.max(container.clientWidth - GUTTER, 160);
  const open = new Map(); // by speaker, the segments that have begun and not ended
  const drawn = { parts: new Map(), words: [] };
  const fragment = document.createDocumentFragment();
  for (const turn of dialogue.turns) {
    const box = element("section", "turn");
    const who = element("div", "who", turn.speaker, box);
    if (turn.start !== null) element("small", "", clock(turn.start), who);
    const body = element("div", dialogue.contours ? "contours" : "", "", box);
    let empty = true;
    for (const words of linesOf(dialogue, turn, beginning, width)) {
      const active = [...(open.get(turn.speaker) ?? []), ...words.flatMap((word) => beginning.get(word) ?? [])];
      open.set(turn.speaker, active.filter((segment) => segment.words.at(-1) > words.at(-1)));
      empty &&= !active.length;
      drawLine(dialogue, words, active, names, element("div", "line", "", body), drawn);
    }
    if (!(skipEmpty && empty)) fragment.append(box);
  }
  container.replaceChildren(fragment);
  return drawn;
}

// Column 1 has the lanes' names; the next and the last lead a segment in from and out to other lines.
function drawLine(dialogue, words, segments, names, line, drawn) {
  line.style.gridTemplateColumns = `130px 16px repeat(${words.length}, max-content) 16px`;
  words.forEach((word, at) => {
    drawn.words[word] = element("span", dialogue.isVocal.has(word) ? "word vocal" : "word", dialogue.text[word], line);
    drawn.words[word].style.gridColumn = at + 3;
    drawn.words[word].dataset.word = word;
  });
  const rank = (segment) => 2 * dialogue.dimensions.indexOf(segment.dimension) + segment.side;
  const lanes = [];
  for (const segment of segments.sort((a, b) => rank(a) - rank(b) || a.words[0] - b.words[0])) {
    let lane = lanes.find((each) => each.rank === rank(segment) && each.until < segment.words[0]);
    if (!lane) {
      lanes.push((lane = { rank: rank(segment), row: lanes.length + 2 }));
      const name = Object.hasOwn(LANE_NAMES, segment.dimension) ? LANE_NAMES[segment.dimension] : segment.dimension;
      element("span", "lane", names.length ? `${name} ${segment.side + 1}` : name, line).style.gridRow = lane.row;
    }
    lane.until = segment.words.at(-1);
    drawSegment(dialogue, segment, words, lane.row, line, drawn);
  }
}

function drawSegment(dialogue, segment, words, row, line, drawn) {
  const own = new Set(segment.words);
  const [first, last] = [segment.words[0], segment.words.at(-1)];
  const kinds = [
    first < words[0] ? "join" : "",
    ...words.map((word) => (own.has(word) ? "part" : word > first && word < last ? "join" : "")),
    last > words.at(-1) ? "join" : "",
  ];
  for (let start = 0, end = 1; start < kinds.length; start = end++) {
    while (kinds[end] === kinds[start]) end++;
    if (!kinds[start]) continue;
    const piece = element(kinds[start] === "part" ? "button" : "span", kinds[start], "", line);
    piece.style.cssText = `grid-area: ${row} / ${start + 2} / auto / ${end + 2}; --colour: ${colourOf(dialogue, segment.dimension)}`;
    if (kinds[start] === "join") continue;
    const earlier = drawn.parts.get(segment.index) ?? [];
    drawn.parts.set(segment.index, [...earlier, piece]);
    piece.textContent = earlier.length ? "…" : captionOf(segment);
    piece.tabIndex = earlier.length ? -1 : 0;
    piece.dataset.segment = segment.index;
    piece.title = `${segment.dimension}: ${segment.function}`;
    piece.classList.toggle("differs", segment.differs);
  }
}

function drawContours(dialogue, turn) {
  for (const holder of turn.querySelectorAll(".word")) {
    const [pitch, energy] = [dialogue.contours.pitch[holder.dataset.word], dialogue.contours.energy[holder.dataset.word]];
    if (!pitch) continue;
    const svg = shape("svg", { viewBox: `0 0 ${pitch.length - 1} 100`, preserveAspectRatio: "none", "aria-hidden": true }, holder);
    const area = energy.map((height, at) => `L${at} ${100 - Math.max(height, 0)}`).join("");
    shape("path", { class: "energy", d: `M0 100${area}V100z` }, svg);
    const voiced = pitch.map((height, at) => (height < 0 ? "" : `${at && pitch[at - 1] >= 0 ? "L" : "M"}${at} ${100 - height}`));
    shape("path", { class: "pitch", d: voiced.join("") }, svg);
  }
}
