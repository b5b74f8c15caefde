"use strict";
// Users' text only ever reaches the page through textContent.

function element(tag, text, parent) {
  const made = document.createElement(tag);
  made.textContent = text;
  parent.append(made);
  return made;
}

function addExamples(box, heading, examples) {
  if (!examples?.length) return;
  element("h4", heading, box);
  for (const { where, runs, label } of examples) {
    const line = element("p", "", box);
    for (const [speaker, text, marked] of runs) {
      if (speaker) element("b", `${speaker}: `, line);
      element(marked ? "mark" : "span", text, line).after(" ");
    }
    element("small", label ? `${where}; the reference has ${label}` : where, line);
  }
}

const dataOf = (parent) => JSON.parse(parent.querySelector("script").textContent);

for (const matrix of document.querySelectorAll(".matrix")) {
  matrix.addEventListener("click", ({ target }) => {
    if (!target.dataset.cell) return;
    matrix.querySelector("[aria-pressed]")?.removeAttribute("aria-pressed");
    target.setAttribute("aria-pressed", "true");
    const box = matrix.querySelector(".examples");
    box.replaceChildren();
    addExamples(box, target.getAttribute("aria-label"), dataOf(matrix)[target.dataset.cell]);
  });
}

function setUpRules(table) {
  const rules = [...table.tBodies];
  for (const rule of rules) {
    const button = rule.querySelector("button");
    button.addEventListener("click", () => {
      const box = rule.querySelector(".examples");
      box.replaceChildren();
      addExamples(box, "Right", dataOf(rule).right);
      addExamples(box, "Wrong", dataOf(rule).wrong);
      rule.rows[1].hidden = !rule.rows[1].hidden;
      button.setAttribute("aria-expanded", String(!rule.rows[1].hidden));
    });
  }

  document.getElementById("search").addEventListener("input", ({ target }) => {
    const terms = target.value.toLowerCase().split(/\s+/);
    for (const rule of rules) {
      const text = [...rule.rows[0].cells].slice(0, 3).map((cell) => cell.textContent).join(" ").toLowerCase();
      rule.hidden = !terms.every((term) => text.includes(term));
    }
    document.getElementById("found").textContent = `${rules.filter((rule) => !rule.hidden).length} of ${rules.length} rules`;
  });

  const headers = [...table.tHead.rows[0].cells];
  headers.forEach((header, column) => header.addEventListener("click", () => {
    const now = header.getAttribute("aria-sort");
    const descending = now ? now === "ascending" : column > 2;
    headers.forEach((other) => other.removeAttribute("aria-sort"));
    header.setAttribute("aria-sort", descending ? "descending" : "ascending");
    const order = (a, b) => {
      const [x, y] = [a.rows[0].cells[column], b.rows[0].cells[column]];
      return "key" in x.dataset ? x.dataset.key - y.dataset.key : x.textContent.localeCompare(y.textContent);
    };
    table.append(...rules.sort((a, b) => (descending ? order(b, a) : order(a, b))));
  }));
}

if (document.getElementById("rules")) setUpRules(document.querySelector("#rules table"));
