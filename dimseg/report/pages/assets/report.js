// Users' text only ever reaches the page through textContent.

const EXAMPLES_AT_ONCE = 4;
const LISTED_AT_ONCE = 50;

function addElement(parent, tag, text = "") {
  const element = document.createElement(tag);
  element.textContent = text;
  parent.append(element);
  return element;
}

const dataOf = (parent) => JSON.parse(parent.querySelector("script").textContent);

function addExample(parent, example, lines) {
  const quote = addElement(parent, "blockquote");
  for (const number of example.lines) {
    const [speaker, pieces] = lines[number];
    const line = addElement(quote, "p");
    line.dir = "auto";
    if (speaker) addElement(line, "b", `${speaker}: `);
    for (const [text, marked] of pieces) addElement(line, marked ? "mark" : "span", text).after(" ");
  }
  addElement(quote, "small", example.place);
}

function addExamples(box, heading, examples = [], atOnce = EXAMPLES_AT_ONCE) {
  if (!examples.length) return;
  const lines = dataOf(box.closest(".with-examples"));
  if (heading) addElement(box, "h3", heading);
  const list = addElement(box, "div");
  const more = addElement(box, "button", "Show more");
  const showMore = () => {
    const shown = list.children.length;
    for (const example of examples.slice(shown, shown + atOnce)) addExample(list, example, lines);
    more.hidden = list.children.length === examples.length;
  };
  more.addEventListener("click", showMore);
  showMore();
}

function setUpMatrix(matrix) {
  matrix.addEventListener("click", ({ target }) => {
    if (!target.dataset.cell) return;
    matrix.querySelector("[aria-pressed]")?.removeAttribute("aria-pressed");
    target.setAttribute("aria-pressed", "true");
    const box = matrix.querySelector(".examples");
    box.replaceChildren();
    addExamples(box, target.getAttribute("aria-label"), dataOf(matrix)[target.dataset.cell]);
    box.scrollIntoView({ block: "nearest" });
  });
}

function setUpList(list) {
  addExamples(list.querySelector(".examples"), "", dataOf(list), LISTED_AT_ONCE);
}

function setUpRule(rule) {
  const button = rule.querySelector("button");
  button.addEventListener("click", () => {
    const box = rule.querySelector(".examples");
    box.replaceChildren();
    for (const [heading, examples] of Object.entries(dataOf(rule))) addExamples(box, heading, examples);
    rule.rows[1].hidden = !rule.rows[1].hidden;
    button.setAttribute("aria-expanded", String(!rule.rows[1].hidden));
  });
}

function setUpSorting(table) {
  const headers = [...table.tHead.rows[0].cells];
  headers.forEach((header, column) => header.addEventListener("click", () => {
    const now = header.getAttribute("aria-sort");
    const descending = now ? now === "ascending" : column > 0;
    headers.forEach((other) => other.removeAttribute("aria-sort"));
    header.setAttribute("aria-sort", descending ? "descending" : "ascending");
    const key = (rule) => rule.rows[0].cells[column].dataset.key * (descending ? -1 : 1);
    table.append(...[...table.tBodies].sort((a, b) => key(a) - key(b)));
  }));
}

// A text's words, each between spaces, so that "um" is not found in "number" or "um-hum".
function wordsOf(text) {
  const words = text.toLowerCase().replaceAll("’", "'").match(/[\p{L}\p{M}\p{N}_'-]+(?:\.\d+)?|[?!]/gu) ?? [];
  return ` ${words.join(" ")} `;
}

function setUpSearch(input, lists) {
  input.addEventListener("input", () => {
    const terms = input.value.split(/\s+/).map(wordsOf).filter((term) => term.trim());
    let [found, total] = [0, 0];
    for (const list of lists) {
      const rules = [...list.querySelector("table").tBodies];
      const dimension = list.querySelector("h2").textContent.split(":")[0];
      for (const rule of rules) {
        const words = wordsOf(`${dimension} ${rule.querySelector("button").textContent}`);
        rule.hidden = !terms.every((term) => words.includes(term));
      }
      const shown = rules.filter((rule) => !rule.hidden).length;
      list.hidden = !shown;
      [found, total] = [found + shown, total + rules.length];
    }
    document.getElementById("found").textContent = terms.length ? `${found} of ${total} rules` : "";
  });
}

document.querySelectorAll(".matrix").forEach(setUpMatrix);
document.querySelectorAll(".example-list").forEach(setUpList);
document.querySelectorAll(".rules tbody").forEach(setUpRule);
document.querySelectorAll(".rules table").forEach(setUpSorting);
const search = document.getElementById("search");
if (search) setUpSearch(search, [...document.querySelectorAll(".rules")]);
