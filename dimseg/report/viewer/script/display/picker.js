// The box in which one types or picks: a label, a segment to link to, a word, a speaker.

import { all, byId, element, field } from "../dom.js";

const MOST_OPTIONS = 40;

/**
 * @typedef {{name: string, detail?: string, note?: string, pick: () => void}} Option
 *
 * @typedef {object} Question
 * @property {string} title
 * @property {string} hint
 * @property {string} [text] What the box holds at first.
 * @property {(typed: string) => Option[]} options
 */

const dialog = /** @type {HTMLDialogElement} */ (byId("picker"));
const [input, list] = [field("picker-text"), byId("picker-options")];
/** @type {Question} */
let question;
/** @type {Option[]} */
let options = [];
let active = 0;

/** @param {Question} next */
export function ask(next) {
  question = next;
  byId("picker-title").textContent = next.title;
  byId("picker-hint").textContent = next.hint;
  input.value = next.text ?? "";
  dialog.showModal();
  input.select();
  showOptions();
}

/** Until something is typed, a digit picks an option. */
const isNumbered = () => input.value === "" && question.text === undefined;

function showOptions() {
  options = question.options(input.value.trim());
  // The last option is what was typed, so it is always offered.
  options.splice(MOST_OPTIONS, Math.max(options.length - MOST_OPTIONS - 1, 0));
  list.replaceChildren();
  for (const [index, option] of options.entries()) {
    const item = element("li", "", "", list);
    Object.assign(item, { id: `option-${index}`, role: "option" });
    if (isNumbered()) element("kbd", "", index < 9 ? String(index + 1) : "", item);
    element("bdi", "name", option.name, item);
    if (option.detail) element("bdi", "detail", option.detail, item);
    if (option.note) element("bdi", "note", option.note, item);
    item.addEventListener("click", () => pick(index));
  }
  activate(0);
}

/** @param {number} index */
function activate(index) {
  active = (index + options.length) % options.length;
  const items = all(list, "li");
  for (const item of items) item.ariaSelected = String(item === items[active]);
  items[active]?.scrollIntoView({ block: "nearest" });
  input.setAttribute("aria-activedescendant", items[active]?.id ?? "");
}

/** @param {number} index */
function pick(index) {
  if (!options[index]) return;
  dialog.close();
  byId("turns").focus();
  options[index].pick();
}

input.addEventListener("input", showOptions);
input.addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  if (event.key === "Enter") pick(active);
  else if (event.key === "ArrowDown") activate(active + 1);
  else if (event.key === "ArrowUp") activate(active - 1);
  else if (isNumbered() && /^[1-9]$/.test(event.key) && options[Number(event.key) - 1]) {
    pick(Number(event.key) - 1);
  } else return;
  event.preventDefault();
});
