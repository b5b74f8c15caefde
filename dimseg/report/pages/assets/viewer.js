// The viewer's controls: filters, choosing a segment, and the keyboard.

const byId = (id) => document.getElementById(id);
const { dialogues, names, clipSeconds } = JSON.parse(byId("data").textContent);
const container = byId("turns");
let dialogue, drawn, watcher;

function open() {
  dialogue = dialogues[byId("dialogue").selectedIndex];
  byId("dimensions").replaceChildren();
  for (const name of dialogue.dimensions) {
    const label = element("label", "", "", byId("dimensions"));
    const box = Object.assign(element("input", "", "", label), { type: "checkbox", checked: true, value: name });
    box.style.setProperty("--colour", colourOf(dialogue, name));
    label.append(` ${name}`);
  }
  if (dialogue.unannotated.length) element("span", "note", `Not annotated: ${dialogue.unannotated.join(", ")}`, byId("dimensions"));
  if (names.length) element("span", "note", `1 is ${names[0]}, 2 is ${names[1]}; ≠ marks what the other lacks`, byId("dimensions"));
  const functions = [...new Set(dialogue.segments.map((segment) => segment.function))].sort();
  byId("function").replaceChildren(new Option("all functions", ""), ...functions.map((name) => new Option(name, name)));
  byId("confidence-control").hidden = dialogue.segments.every((segment) => segment.confidence === null);
  container.scrollTop = 0;
  draw();
}

function draw() {
  const dimensions = [...byId("dimensions").querySelectorAll(":checked")].map((box) => box.value);
  const [wanted, least, differing] = [byId("function").value, Number(byId("confidence").value), byId("differences").checked];
  const shown = dialogue.segments.filter((segment) =>
    dimensions.includes(segment.dimension) && (!wanted || segment.function === wanted)
    && (segment.confidence ?? 1) >= least && (!differing || segment.differs));
  byId("least").value = least.toFixed(2);
  byId("summary").textContent = `${shown.length} of ${dialogue.segments.length} segments`;
  drawn = drawTurns(dialogue, shown, names, container, Boolean(wanted) || differing);
  watcher?.disconnect();
  if (!dialogue.contours) return;
  watcher = new IntersectionObserver((entries) => {
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      watcher.unobserve(target);
      drawContours(dialogue, target);
    }
  }, { root: container, rootMargin: "400px" });
  for (const turn of container.children) watcher.observe(turn);
}

const partsOf = (index) => drawn.parts.get(Number(index)) ?? [];
const quote = (segment) => segment.words.map((word) => dialogue.text[word]).join(" ");

function mark(className, elements) {
  container.querySelectorAll(`.${className}`).forEach((each) => each.classList.remove(className));
  elements.forEach((each) => each?.classList.add(className));
}

function choose(segment) {
  mark("chosen", [...partsOf(segment.index), ...segment.words.map((word) => drawn.words[word])]);
  mark("target", segment.to === null ? [] : partsOf(segment.to));
  drawLink(partsOf(segment.index)[0], segment.to === null ? null : partsOf(segment.to)[0]);
  const pieces = player.pieces(byId("dialogue").selectedIndex, segment.parts, clipSeconds);
  describe(segment, pieces);
  player.play(pieces);
}

function drawLink(from, to) {
  byId("link")?.remove();
  if (!from || !to) return;
  const origin = container.getBoundingClientRect();
  const [[x1, y1], [x2, y2]] = [from, to].map((part) => {
    const box = part.getBoundingClientRect();
    return [box.left - origin.left + container.scrollLeft, box.top + box.height / 2 - origin.top + container.scrollTop];
  });
  const bend = Math.min(x1, x2) - 26;
  shape("path", { d: `M${x1} ${y1}C${bend} ${y1} ${bend} ${y2} ${x2} ${y2}` }, shape("svg", { id: "link", "aria-hidden": true }, container));
}

function describe(segment, pieces) {
  const panel = byId("details");
  panel.replaceChildren();
  element("h2", "", segment.function, panel);
  const time = segment.parts.length ? `, ${clock(segment.parts[0][0])} to ${clock(segment.parts.at(-1)[1])}` : "";
  element("div", "note", `${segment.dimension}; ${segment.speaker}${time}`, panel);
  element("p", "", quote(segment), panel);
  if (pieces.length) element("button", "", "▶ Play again", panel).onclick = () => player.play(pieces);
  if (segment.to !== null) {
    const target = dialogue.segments[segment.to];
    element("button", "", `↩ ${target.speaker}: ${quote(target).slice(0, 80)}`, panel).onclick = () => {
      partsOf(target.index)[0]?.focus();
      choose(target);
    };
  }
  const list = element("dl", "", "", panel);
  const features = dialogue.featureNames.map((name, at) => [name, segment.features[at]]);
  for (const [name, value] of [["confidence", segment.confidence], ...Object.entries(segment.notes), ...features]) {
    if (value === null) continue;
    element("dt", "", name, list);
    element("dd", "", String(value), list);
  }
}

container.addEventListener("click", ({ target }) => target.dataset.segment && choose(dialogue.segments[target.dataset.segment]));
for (const event of ["mouseover", "focusin"]) {
  container.addEventListener(event, ({ target }) => mark("lit", target.dataset.segment ? partsOf(target.dataset.segment) : []));
}
container.addEventListener("keydown", (event) => {
  const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
  if (!step || !event.target.dataset.segment) return;
  event.preventDefault();
  const stops = [...container.querySelectorAll('.part[tabindex="0"]')];
  stops[stops.indexOf(partsOf(event.target.dataset.segment)[0]) + step]?.focus();
});
document.addEventListener("keydown", (event) => event.key === "Escape" && player.stop());
document.querySelector("header").addEventListener("change", ({ target }) => (target.id === "dialogue" ? open() : draw()));
let resizing;
window.addEventListener("resize", () => {
  clearTimeout(resizing);
  resizing = setTimeout(draw, 200);
});

dialogues.forEach(prepare);
byId("dialogue").append(...dialogues.map(({ id }) => new Option(id)));
byId("dialogue").hidden = dialogues.length < 2;
byId("differences-control").hidden = !names.length;
open();
