"use strict";

const SIDES = ["expected", "actual", "diff"];
const MAX_SCALE = 64;
const LONGEST_STRIP_OF_CELLS = 200;
const HINT = "Click to zoom in, shift-click to zoom out, drag to move.";

function fromTemplate(id) {
  return document.getElementById(id).content.firstElementChild.cloneNode(true);
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function press(buttons, isChosen) {
  for (const button of buttons) button.setAttribute("aria-pressed", isChosen(button));
}

function command(label, text) {
  const row = fromTemplate("command");
  const [caption, code, button] = row.children;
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
  };
  return row;
}

/** One cell a frame, or one a run of like frames when there are many. Frames with pictures are buttons. */
function strip(outcome) {
  const shown = new Set(outcome.examples.map((example) => example.frame));
  const short = outcome.frames.length <= LONGEST_STRIP_OF_CELLS;
  const runs = [];
  const counts = new Map();
  for (const [number, state] of outcome.frames) {
    const run = runs.at(-1);
    if (!short && run?.state === state && !shown.has(number) && !shown.has(run.first)) run.last = number;
    else runs.push({ first: number, last: number, state });
    counts.set(state, (counts.get(state) ?? 0) + 1);
  }
  const cells = runs.map(({ first, last, state }) => {
    const title = `${first === last ? `Frame ${first}` : `Frames ${first}-${last}`}: ${state}`;
    const cell = element(shown.has(first) ? "button" : "span", { className: state, title });
    if (shown.has(first)) cell.dataset.frame = first;
    cell.style.setProperty("--frames", last - first + 1);
    return cell;
  });
  const legend = [...counts].map(([state, count]) => element("span", { className: state }, `${count} ${state}`));
  return [
    element("div", { className: short ? "strip short" : "strip" }, ...cells),
    element("p", { className: "legend quiet" }, ...legend),
  ];
}

/** The colour of one pixel, as text. */
function colorAt(image, x, y) {
  if (x >= image.naturalWidth || y >= image.naturalHeight) return "outside";
  const context = new OffscreenCanvas(1, 1).getContext("2d");
  context.drawImage(image, x, y, 1, 1, 0, 0, 1, 1);
  const [red, green, blue, alpha] = context.getImageData(0, 0, 1, 1).data;
  // A canvas premultiplies, which rounds the colour of a translucent pixel.
  return `${alpha % 255 ? "about " : ""}${red} ${green} ${blue} ${alpha}`;
}

/** The three pictures of one frame, under one shared zoom. */
class Viewer {
  zoom = null; // null fits the picture; otherwise {scale, x, y}, with x and y the pixel in the middle
  mode = "side";
  width = 1;
  height = 1;

  constructor(card, { examples, messages }) {
    this.card = card;
    this.examples = examples;
    this.messages = messages;
    this.root = card.appendChild(fromTemplate("viewer"));
    this.images = SIDES.map((side) => this.part(`.${side} img`));
    if (examples.length > 1) {
      for (const frame of examples.map((example) => example.frame).sort((a, b) => a - b)) {
        this.part(".frames").appendChild(element("button", {}, `Frame ${frame}`)).dataset.frame = frame;
      }
    }
    this.listen();
    this.show(examples[0].frame);
  }

  part(selector) {
    return this.root.querySelector(selector);
  }

  listen() {
    this.card.addEventListener("click", ({ target: { dataset } }) => {
      if (dataset.frame) this.show(Number(dataset.frame));
      if (dataset.mode) {
        this.mode = dataset.mode;
        this.draw();
      }
    });
    this.part(".in").onclick = () => this.zoomBy(2);
    this.part(".out").onclick = () => this.zoomBy(1 / 2);
    this.part(".fit").onclick = () => this.zoomTo(0);
    this.part(".find").onclick = () => this.findChange();
    this.part(".wipe").oninput = () => this.draw();
    for (const image of this.images) image.onload = () => this.draw();
    for (const glass of this.root.querySelectorAll(".glass")) this.listenToPointer(glass);
    new ResizeObserver(() => requestAnimationFrame(() => this.draw())).observe(this.part(".panes"));
  }

  listenToPointer(glass) {
    let grip = null;
    glass.onpointerdown = (event) => {
      if (event.button) return;
      grip = { from: event, view: this.view(), moved: false };
      glass.setPointerCapture(event.pointerId);
    };
    glass.onpointermove = (event) => {
      if (grip) {
        const [dx, dy] = [event.clientX - grip.from.clientX, event.clientY - grip.from.clientY];
        const { scale, x, y } = grip.view;
        grip.moved ||= Math.hypot(dx, dy) > 3;
        if (grip.moved) this.zoomTo(scale, x - dx / scale, y - dy / scale);
      }
      this.probe(this.pixelUnder(event, glass));
    };
    glass.onpointerup = (event) => {
      if (grip && !grip.moved) this.zoomBy(event.shiftKey ? 1 / 4 : 4, this.pixelUnder(event, glass));
      grip = null;
    };
    glass.onpointercancel = () => (grip = null);
    glass.onpointerleave = () => this.probe([-1, -1]);
  }

  show(frame) {
    this.example = this.examples.find((example) => example.frame === frame);
    SIDES.forEach((side, index) => (this.images[index].src = this.example[side] ?? this.example.actual));
    press(this.card.querySelectorAll("[data-frame]"), (button) => Number(button.dataset.frame) === frame);
    this.part(".figures").textContent = this.example.figures || "The baseline has no picture of this frame.";
    this.part(".figures").hidden = this.messages.includes(this.example.figures);
    this.probe([-1, -1]);
    this.draw();
  }

  /** The size of a pane on the screen. */
  room() {
    return this.part(this.root.dataset.view === "diff" ? ".diff .glass" : ".actual .glass").getBoundingClientRect();
  }

  fitScale() {
    const room = this.room();
    return Math.min(room.width / this.width, room.height / this.height);
  }

  view() {
    return this.zoom ?? { scale: this.fitScale(), x: this.width / 2, y: this.height / 2 };
  }

  zoomTo(scale, x, y) {
    const within = (value, most) => Math.min(Math.max(value, 0), most);
    scale = Math.min(scale, MAX_SCALE);
    this.zoom = scale > this.fitScale() ? { scale, x: within(x, this.width), y: within(y, this.height) } : null;
    this.draw();
  }

  /** To a power of two, so that all pixels are one size. The pixel `about` stays where it is. */
  zoomBy(factor, about) {
    const { scale, x, y } = this.view();
    const next = Math.min(2 ** Math.round(Math.log2(scale * factor)), MAX_SCALE);
    const [fixedX, fixedY] = about ?? [x, y];
    this.zoomTo(next, fixedX + ((x - fixedX) * scale) / next, fixedY + ((y - fixedY) * scale) / next);
  }

  findChange() {
    const [x, y, width, height] = this.example.box;
    const room = this.room();
    const scale = Math.min(room.width / (width + 10), room.height / (height + 10));
    this.zoomTo(2 ** Math.floor(Math.log2(scale)), x + width / 2, y + height / 2);
  }

  pixelUnder(event, glass) {
    const corner = glass.firstElementChild.getBoundingClientRect();
    const { scale } = this.view();
    return [(event.clientX - corner.left) / scale, (event.clientY - corner.top) / scale];
  }

  probe(point) {
    const [x, y] = point.map(Math.floor);
    const inside = x >= 0 && y >= 0 && x < this.width && y < this.height;
    const sides = SIDES.slice(0, 2).filter((side) => inside && this.example[side]);
    const colors = sides.map((side) => `${side} ${colorAt(this.part(`.${side} img`), x, y)}`);
    this.part(".probe").textContent = inside ? [`x ${x}  y ${y}`, ...colors].join("     ") : HINT;
  }

  draw() {
    // The diff is large enough to hold both of the others.
    this.width = this.images[2].naturalWidth || this.width;
    this.height = this.images[2].naturalHeight || this.height;
    this.root.dataset.view = this.example.expected ? this.mode : "alone";
    this.root.style.setProperty("--shape", `${this.width} / ${this.height}`);
    this.root.style.setProperty("--wipe", `${this.part(".wipe").value}%`);
    press(this.root.querySelectorAll("[data-mode]"), (button) => button.dataset.mode === this.mode);
    const { scale, x, y } = this.view();
    const room = this.room();
    this.root.classList.toggle("enlarged", scale >= 1);
    this.part(".scale").textContent = `${Math.round(scale * 100)}%`;
    for (const image of this.images) {
      image.style.width = `${image.naturalWidth * scale}px`;
      image.style.left = `${Math.round(room.width / 2 - x * scale)}px`;
      image.style.top = `${Math.round(room.height / 2 - y * scale)}px`;
    }
  }
}

function addCard(outcome, parent) {
  const card = parent.appendChild(fromTemplate("card"));
  card.classList.add(outcome.status);
  card.querySelector(".badge").textContent = outcome.status;
  card.querySelector(".name").textContent = outcome.name;
  card.querySelector(".messages").append(...outcome.messages.map((message) => element("li", {}, message)));
  if (outcome.frames.length > 1) card.append(...strip(outcome));
  if (outcome.examples.length) new Viewer(card, outcome);
  if (outcome.accept) card.append(command("To accept", outcome.accept));
}

function addList(title, names, open, parent) {
  if (!names.length) return;
  const list = element("ul", {}, ...names.map((name) => element("li", {}, name)));
  parent.append(element("details", { className: "card", open }, element("summary", {}, title), list));
}

function build({ ok, summary, version, accept, stale, outcomes }) {
  const [header, main] = ["header", "main"].map((tag) => document.querySelector(tag));
  document.title = `${summary} - render3d test`;
  document.getElementById("version").textContent = `render3d ${version} test report`;
  Object.assign(header.querySelector("h1"), { textContent: summary, className: ok ? "passed" : "failed" });
  if (outcomes.filter((outcome) => outcome.accept).length > 1 && accept) header.append(command("To accept all", accept));

  const isPlainPass = (outcome) => outcome.status === "passed" && !outcome.messages.length;
  for (const outcome of outcomes) if (!isPlainPass(outcome)) addCard(outcome, main);
  const passed = outcomes.filter(isPlainPass).map((outcome) => outcome.name);
  addList(`${stale.length} stale: the scene is gone, and --prune removes the baseline`, stale, true, main);
  addList(`${passed.length} passed`, passed, ok, main);
}

build(JSON.parse(document.getElementById("results").textContent));
