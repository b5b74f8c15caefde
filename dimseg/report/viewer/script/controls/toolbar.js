// The controls above the transcript.

import { canRun, runCommand } from "../commands/commands.js";
import { changeSpeed, playFromTypedTime } from "../commands/listening.js";
import { shownDifferences } from "../commands/moving.js";
import { all, around, byId, element, field, say } from "../dom.js";
import { page, refresh, sessions, state } from "../state.js";
import { counted, decodePath } from "../text.js";

/** What each list was last filled with. @type {Map<string, string>} */
const filled = new Map();

/**
 * A control that is rebuilt loses the focus, so it is rebuilt only when its content changes.
 * @param {string} id
 * @param {unknown} content
 * @param {() => Node[]} build
 */
function fill(id, content, build) {
  if (filled.get(id) !== JSON.stringify(content)) byId(id).replaceChildren(...build());
  filled.set(id, JSON.stringify(content));
}

/** @param {string} dimension */
function dimensionBox(dimension) {
  const label = element("label", "");
  label.title = state.session.labels.dimensions.get(dimension)?.means ?? "";
  const box = Object.assign(element("input", "", "", label), {
    type: "checkbox",
    value: dimension,
  });
  box.style.setProperty("--colour", state.session.colourOf(dimension));
  element("bdi", "", dimension, label);
  return label;
}

function drawFilters() {
  const { session, filter } = state;
  const speakers = [...new Set([...session.transcript.bySpeaker.keys(), filter.speaker])]
    .filter(Boolean)
    .sort();
  const functions = session.labels.tree(session.segments);
  if (filter.function && !functions.some(({ name }) => name === filter.function)) {
    functions.push({ name: filter.function, depth: 0 });
  }
  fill("speaker", speakers, () => [
    new Option("all speakers", ""),
    ...speakers.map((name) => new Option(name, name)),
  ]);
  fill("function", functions, () => [
    new Option("all functions", ""),
    ...functions.map(({ name, depth }) => new Option("\u2003".repeat(depth) + name, name)),
  ]);
  fill("dimensions", [session.dimensions, sessions.indexOf(session)], () =>
    session.dimensions.map(dimensionBox),
  );
  for (const box of dimensionBoxes()) box.checked = !filter.hidden.includes(box.value);
  field("speaker").value = filter.speaker;
  field("function").value = filter.function;
  field("differing").checked = filter.differing;
  if (document.activeElement !== field("search")) field("search").value = filter.query;
  if (document.activeElement !== field("below")) field("below").value = String(filter.below ?? "");
  byId("below-control").hidden =
    filter.below === null && session.segments.every(({ confidence }) => confidence === undefined);
}

const dimensionBoxes = () => /** @type {HTMLInputElement[]} */ (all(byId("dimensions"), "input"));

export function drawToolbar() {
  const { session, shown } = state;
  const { record, sound } = session.data;
  drawFilters();
  const checked = session.segments.filter(
    (segment) => segment.checked && segment.side === 0,
  ).length;
  byId("summary").textContent = [
    shown.hits && counted(shown.hits.length, "match", "matches"),
    `${shown.segments.length.toLocaleString("en")} of ${counted(session.segments.length, "segment")}`,
    checked && `${checked.toLocaleString("en")} checked`,
    page.sides.length && counted(shownDifferences().length, "difference"),
  ]
    .filter(Boolean)
    .join(" · ");
  const unannotated = record.unmeasurable.filter((name) => !session.dimensions.includes(name));
  byId("remarks").textContent = [
    typeof sound === "string" && `No sound: ${sound}`,
    unannotated.length && `Not annotated: ${unannotated.join(", ")}.`,
  ]
    .filter(Boolean)
    .join(" ");
  field("dialogue").value = String(sessions.indexOf(session));
  for (const id of ["play", "speed", "play-hint"]) byId(id).hidden = typeof sound === "string";
  byId("time").hidden = !record.words.start && typeof sound === "string";
  if (!page.file) return;
  drawNotices();
  for (const id of ["undo", "redo"]) field(id).disabled = !canRun(id);
  byId("save").classList.toggle(
    "unsaved",
    sessions.some(({ isUnsaved }) => isUnsaved),
  );
}

/** What the user should know before saving or leaving. */
function drawNotices() {
  const { session, stranded } = state;
  byId("unstored").hidden = sessions.every(({ isStored, isUnsaved }) => isStored || !isUnsaved);
  byId("unreached").hidden = !session.unreached.length;
  byId("unreached-count").textContent = counted(session.unreached.length, "word");
  byId("stranded").hidden = !stranded || session.draft.edits.length > 0;
  if (!stranded) return;
  const holds = `This browser holds ${counted(stranded.count, "unsaved correction")}`;
  byId("stranded-text").textContent = stranded.fits
    ? `${holds} to this dialogue from another page, ${decodePath(stranded.path)}.`
    : `${holds} to an earlier version of this dialogue. To save that work, write this page again from the earlier source.`;
  byId("recover").hidden = !stranded.fits;
}

function readFilter() {
  const below = Number.parseFloat(field("below").value);
  state.filter = {
    query: field("search").value,
    hidden: dimensionBoxes().flatMap((box) => (box.checked ? [] : [box.value])),
    speaker: field("speaker").value,
    function: field("function").value,
    below: Number.isNaN(below) ? null : below,
    differing: field("differing").checked,
  };
  say("");
  refresh();
}

/** @param {(index: number) => void} openDialogue */
export function listenToToolbar(openDialogue) {
  const header = /** @type {HTMLElement} */ (document.querySelector("header"));
  byId("dialogue").append(
    ...sessions.map(({ data }, index) => new Option(data.record.id, String(index))),
  );
  header.addEventListener("input", ({ target }) => {
    if (target === byId("dialogue")) openDialogue(Number(field("dialogue").value));
    else if (target === byId("speed")) changeSpeed(0);
    else if (target !== byId("time")) readFilter();
  });
  // After a click on a list or a box, keys are commands again.
  let wasClicked = false;
  header.addEventListener("pointerdown", () => {
    wasClicked = true;
  });
  header.addEventListener("change", ({ target }) => {
    if (wasClicked && around(target, "select, [type=checkbox]")) byId("turns").focus();
  });
  header.addEventListener("keydown", (event) => {
    wasClicked = false;
    if (event.key !== "Enter" || event.isComposing || !around(event.target, "input")) return;
    event.preventDefault();
    if (event.target === byId("time")) playFromTypedTime();
    else {
      runCommand(event.shiftKey ? "previousMatch" : "nextMatch");
      // Enter in the search box steps on, so the focus stays there.
      if (event.target !== byId("search")) byId("turns").focus();
      else if (state.shown.hits?.length) byId("status").append(". Esc leaves the search box.");
    }
  });
  byId("filters-toggle").addEventListener("click", () => {
    const toggle = byId("filters-toggle");
    toggle.ariaExpanded = String(toggle.ariaExpanded !== "true");
  });
}
