// Highlighting in the lines that are drawn: the selection, matches, the words heard, and the link.

import { all, byId, shape } from "../dom.js";
import { chosenSegment, chosenWords, state } from "../state.js";

const list = byId("rows");
/** @type {Set<number>} */
let sounding = new Set();

export function paintMarks() {
  const segment = chosenSegment();
  const target = segment && state.session.draft.target(segment, segment.responds_to);
  const [held, selected] = [new Set(segment?.words), new Set(chosenWords())];
  for (const box of all(list, ".word")) {
    const id = Number(box.dataset.word);
    box.classList.toggle("held", held.has(id));
    box.classList.toggle("selected", selected.has(id));
    box.classList.toggle("cursor", id === state.choice.cursor);
    box.classList.toggle("hit", state.shown.hitWords.has(id));
    box.classList.toggle("sounding", sounding.has(id));
  }
  for (const part of all(list, ".part")) {
    part.classList.toggle("chosen", part.dataset.segment === segment?.key);
    part.classList.toggle("target", part.dataset.segment === target?.key);
  }
  drawLink(list.querySelector(".part.chosen"), list.querySelector(".part.target"));
}

/** @param {number[]} ids */
export function markSounding(ids) {
  if (ids.join() === [...sounding].join()) return;
  sounding = new Set(ids);
  paintMarks();
}

/**
 * Lights all the parts of the segment under the pointer.
 * @param {string | undefined} key
 */
export function markHovered(key) {
  for (const part of all(list, ".part")) part.classList.toggle("lit", part.dataset.segment === key);
}

/**
 * @param {Element | null} from
 * @param {Element | null} to
 */
function drawLink(from, to) {
  const svg = byId("link");
  svg.replaceChildren();
  if (!from || !to) return;
  const origin = svg.getBoundingClientRect();
  const [[x1, y1], [x2, y2]] = [from, to].map((part) => {
    const box = part.getBoundingClientRect();
    return [box.left - origin.left, box.top + box.height / 2 - origin.top];
  });
  const bend = Math.min(x1, x2) - 22;
  shape("path", { d: `M${x1} ${y1}C${bend} ${y1} ${bend} ${y2} ${x2} ${y2}` }, svg);
}
