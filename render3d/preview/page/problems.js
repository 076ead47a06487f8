// Errors over the last good picture, and notices beside it.

import { byId, counted, element } from "./dom.js";
import { known, on } from "./session.js";

export const presentProblems = () => (known.files?.problems.length ? known.files.problems : known.refusal);

function article({ file, line, column, key_path, message, excerpt }) {
  const place = [[file, line, column].filter(Boolean).join(":"), key_path].filter(Boolean).join(" · ");
  const lines = excerpt.map(([number, text]) => {
    const made = element("div", { className: number === line ? "faulty" : "" }, text);
    made.dataset.line = number;
    return made;
  });
  const parts = [element("code", {}, place), element("p", {}, message)];
  return element("article", {}, ...parts, lines.length ? element("pre", {}, ...lines) : "");
}

let shown = null;

on("files refused picture", () => {
  const problems = presentProblems();
  const state = JSON.stringify([problems, Boolean(known.picture)]);
  if (state === shown) return;
  shown = state;
  byId("problems").hidden = !problems.length;
  byId("waiting").hidden = Boolean(known.picture || problems.length);
  const aside = element("span", { className: "quiet" }, known.picture ? "The last good picture shows." : "");
  const title = element("h2", {}, counted(problems.length, "problem"), aside);
  byId("problems").replaceChildren(title, ...problems.map(article));
});

on("files", ({ notices }) => {
  byId("notices").hidden = !notices.length;
  byId("notices").querySelector("ul").replaceChildren(...notices.map((notice) => element("li", {}, notice)));
});
