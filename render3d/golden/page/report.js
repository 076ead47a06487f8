// Builds the page: the list of problems, then a card for each.

const COPIED_MILLISECONDS = 1500;
const MOST_PROBLEMS_WITH_REASONS = 12;

function command(label, text) {
  const row = fromTemplate("command");
  const [caption, code, button] = row.children;
  let reset;
  caption.textContent = label;
  code.textContent = text;
  button.onclick = async () => {
    getSelection().selectAllChildren(code);
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Selected"; // pages served over plain HTTP have no clipboard
    }
    clearTimeout(reset);
    reset = setTimeout(() => (button.textContent = "Copy"), COPIED_MILLISECONDS);
  };
  return row;
}

function addProblem(status, name, reason, target) {
  const nav = document.querySelector("nav");
  const list = nav.firstElementChild;
  target.id = `problem-${list.children.length + 1}`;
  const badge = element("span", { className: "badge" }, status);
  const link = element("a", { href: `#${target.id}`, title: `${name}: ${reason}` }, name);
  list.append(element("li", { className: status }, badge, link, element("span", { className: "quiet" }, reason)));
  nav.hidden = false;
  nav.classList.toggle("many", list.children.length > MOST_PROBLEMS_WITH_REASONS);
}

function addCard(outcome, parent) {
  const { status, name, messages, frames, sides, accept } = outcome;
  const card = parent.appendChild(fromTemplate("card"));
  card.classList.add(status);
  card.querySelector(".badge").textContent = status;
  card.querySelector(".name").textContent = name;
  card.querySelector(".messages").append(...messages.map((message) => element("li", {}, message)));
  if ([...frames, ...sides].some((entry) => entry.preview || entry.full)) new Viewer(card, outcome);
  if (accept) card.append(command("To accept", accept));
  addProblem(status, name, messages[0] ?? "", card);
}

function addList(title, names, open, parent) {
  const list = element("ul", {}, ...names.map((name) => element("li", {}, name)));
  return parent.appendChild(element("details", { className: "card", open }, element("summary", {}, title), list));
}

function build({ ok, summary, version, accept, stale, skipped, colors, outcomes }) {
  const [header, main] = ["header", "main"].map((tag) => document.querySelector(tag));
  for (const [name, levels] of Object.entries(colors)) document.body.style.setProperty(`--${name}`, `rgb(${levels})`);
  document.title = `${summary} - render3d test`;
  document.getElementById("version").textContent = `render3d ${version} test report`;
  Object.assign(header.querySelector("h1"), { textContent: summary, className: ok ? "passed" : "failed" });
  if (outcomes.filter((outcome) => outcome.accept).length > 1 && accept) header.append(command("To accept all", accept));

  const isPlainPass = (outcome) => outcome.status === "passed" && !outcome.messages.length;
  for (const outcome of outcomes) if (!isPlainPass(outcome)) addCard(outcome, main);
  if (stale.length) {
    const reason = "the scene is gone, and --prune removes the baseline";
    const name = `${stale.length} baseline${stale.length > 1 ? "s" : ""}`;
    addProblem("stale", name, reason, addList(`${stale.length} stale: ${reason}`, stale, true, main));
  }
  const passed = outcomes.filter(isPlainPass).map((outcome) => outcome.name);
  if (passed.length) addList(`${passed.length} passed`, passed, ok, main);
  const counts = skipped.map(([suffix, count]) => `${count} ${suffix || "without a suffix"}`);
  if (counts.length) addList("Skipped files, which are neither scenes nor models that can be read", counts, true, main);
}

build(RESULTS);
