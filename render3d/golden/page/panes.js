// The expected, actual and diff panes: one shared zoom and pixel cursor, by mouse, touch and keyboard.

const PANES = ["expected", "actual", "diff"];
const MAX_SCALE = 64;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** The RGBA values of one pixel, as text. */
function colorAt(image, x, y, isPreview) {
  if (x >= image.naturalWidth || y >= image.naturalHeight) return "outside";
  const context = new OffscreenCanvas(1, 1).getContext("2d");
  context.drawImage(image, x, y, 1, 1, 0, 0, 1, 1);
  const [red, green, blue, alpha] = context.getImageData(0, 0, 1, 1).data;
  // A canvas premultiplies, which rounds the colour of a translucent pixel.
  return `${isPreview || alpha % 255 ? "about " : ""}${red} ${green} ${blue} ${alpha}`;
}

/** All positions are in pixels of the full-size frame. A preview is stretched to cover it. */
class Panes {
  zoom = null; // null fits the picture; otherwise {scale, x, y}, with x and y the point in the middle
  cursor = null; // {x, y, marked}: the pixel that is read out; the mouse's own pointer needs no mark
  mode = "side";
  shown = {}; // for each pane that has an image: {index, isPreview}

  constructor(root, size) {
    this.root = root;
    this.size = size;
    [this.width, this.height] = size;
    this.images = Object.fromEntries(PANES.map((name) => [name, this.part(`.${name} img`)]));
    for (const button of root.querySelectorAll("[data-mode]")) {
      button.onclick = () => {
        this.mode = button.dataset.mode;
        this.draw();
      };
    }
    this.part(".in").onclick = () => this.zoomBy(2);
    this.part(".out").onclick = () => this.zoomBy(1 / 2);
    this.part(".fit").onclick = () => this.zoomTo(0);
    this.part(".wipe").oninput = () => this.draw();
    for (const pane of root.querySelectorAll(".pane")) {
      pane.firstElementChild.onload = () => this.draw();
      pane.onkeydown = (event) => this.onKey(event);
      this.listenToPointers(pane);
    }
    new ResizeObserver(() => requestAnimationFrame(() => this.draw())).observe(this.part(".panes"));
  }

  part(selector) {
    return this.root.querySelector(selector);
  }

  show(shown) {
    this.shown = shown;
    for (const name of PANES) {
      this.images[name].hidden = !shown[name];
      if (shown[name]) this.images[name].src = RESULTS.images[shown[name].index];
      const note = !shown[name] ? " (none)" : shown[name].isPreview ? " (preview)" : "";
      this.part(`.${name} figcaption`).textContent = name[0].toUpperCase() + name.slice(1) + note;
    }
    this.draw();
  }

  /** One pointer drags and two pinch. A press that does not move zooms (mouse) or reads a pixel (touch). */
  listenToPointers(pane) {
    const pressed = new Map();
    let start = null;
    const measure = () => {
      const [a, b = a] = pressed.values();
      const [clientX, clientY] = [(a.clientX + b.clientX) / 2, (a.clientY + b.clientY) / 2];
      return { clientX, clientY, spread: Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) || 1 };
    };
    const begin = (moved) => {
      start = pressed.size ? { ...measure(), point: this.pointUnder(measure(), pane), ...this.view(), moved } : null;
    };
    pane.onpointerdown = (event) => {
      if (event.button) return;
      pressed.set(event.pointerId, event);
      pane.setPointerCapture(event.pointerId);
      begin(pressed.size > 1);
    };
    pane.onpointermove = (event) => {
      if (pressed.has(event.pointerId)) {
        pressed.set(event.pointerId, event);
        const now = measure();
        const slack = event.pointerType === "mouse" ? 3 : 8;
        start.moved ||= Math.hypot(now.clientX - start.clientX, now.clientY - start.clientY) > slack;
        if (start.moved) this.holdAt(start.point, now, pane, (start.scale * now.spread) / start.spread);
      }
      if (event.pointerType === "mouse") this.read(this.pointUnder(event, pane), false);
    };
    pane.onpointerup = pane.onpointercancel = (event) => {
      if (!pressed.delete(event.pointerId)) return;
      if (event.type === "pointerup" && !start.moved) {
        const point = this.pointUnder(event, pane);
        if (event.pointerType === "mouse") this.zoomBy(event.shiftKey ? 1 / 4 : 4, point);
        else this.read(point, true);
      }
      begin(true);
    };
    pane.onpointerleave = () => this.cursor?.marked || this.read([-1, -1]);
  }

  onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const about = this.cursor && [this.cursor.x + 0.5, this.cursor.y + 0.5];
    if (event.key in ARROWS) this.moveCursor(...ARROWS[event.key].map((way) => way * (event.shiftKey ? 10 : 1)));
    else if (event.key === "+" || event.key === "=") this.zoomBy(2, about);
    else if (event.key === "-") this.zoomBy(1 / 2, about);
    else if (event.key === "0") this.zoomTo(0);
    else return;
    event.preventDefault();
  }

  /** Starts from the middle of the view, and pans as far as it takes to keep the cursor in sight. */
  moveCursor(across, down) {
    const view = this.view();
    const from = this.cursor ?? view;
    const x = clamp(Math.floor(from.x) + across, 0, this.width - 1) + 0.5;
    const y = clamp(Math.floor(from.y) + down, 0, this.height - 1) + 0.5;
    const { width, height } = this.paneSize();
    const [reachX, reachY] = [width, height].map((side) => (0.35 * side) / view.scale);
    this.zoomTo(view.scale, clamp(view.x, x - reachX, x + reachX), clamp(view.y, y - reachY, y + reachY));
    this.read([x, y], true);
  }

  read(point, marked) {
    const [x, y] = point.map(Math.floor);
    this.cursor = x >= 0 && y >= 0 && x < this.width && y < this.height ? { x, y, marked } : null;
    this.draw();
  }

  paneSize() {
    return this.part(this.root.dataset.view === "diff" ? ".diff .pane" : ".actual .pane").getBoundingClientRect();
  }

  fitScale() {
    const { width, height } = this.paneSize();
    return Math.min(width / this.width, height / this.height);
  }

  view() {
    return this.zoom ?? { scale: this.fitScale(), x: this.width / 2, y: this.height / 2 };
  }

  /** The place of the picture's top left corner in a pane. */
  origin() {
    const [{ scale, x, y }, { width, height }] = [this.view(), this.paneSize()];
    return [Math.round(width / 2 - x * scale), Math.round(height / 2 - y * scale)];
  }

  pointUnder({ clientX, clientY }, pane) {
    const [box, [left, top], { scale }] = [pane.getBoundingClientRect(), this.origin(), this.view()];
    return [(clientX - box.left - left) / scale, (clientY - box.top - top) / scale];
  }

  zoomTo(scale, x, y) {
    scale = Math.min(scale, MAX_SCALE);
    const fits = scale <= this.fitScale();
    this.zoom = fits ? null : { scale, x: clamp(x, 0, this.width), y: clamp(y, 0, this.height) };
    this.draw();
  }

  /** Zooms to `scale`, with a point of the picture under a point of the screen. */
  holdAt([x, y], { clientX, clientY }, pane, scale) {
    const box = pane.getBoundingClientRect();
    scale = Math.min(scale, MAX_SCALE);
    this.zoomTo(scale, x - (clientX - box.left - box.width / 2) / scale, y - (clientY - box.top - box.height / 2) / scale);
  }

  /** Zooms to a power of two, so that all pixels are one size. The point `about` stays where it is. */
  zoomBy(factor, about) {
    const { scale, x, y } = this.view();
    const next = Math.min(2 ** Math.round(Math.log2(scale * factor)), MAX_SCALE);
    const [fixedX, fixedY] = about ?? [x, y];
    this.zoomTo(next, fixedX + ((x - fixedX) * scale) / next, fixedY + ((y - fixedY) * scale) / next);
  }

  /** Fills the panes with a rectangle, and puts the cursor in its middle. */
  focusOn([x, y, width, height]) {
    const pane = this.paneSize();
    const scale = Math.min(pane.width / (width + 10), pane.height / (height + 10));
    this.zoomTo(2 ** Math.floor(Math.log2(scale)), x + width / 2, y + height / 2);
    this.read([x + width / 2, y + height / 2], true);
  }

  /** How many pixels of the frame an image covers. A preview of another shape is fitted inside the frame. */
  extent(name) {
    const { naturalWidth: width, naturalHeight: height } = this.images[name];
    if (!this.shown[name].isPreview) return [width, height];
    const stretch = Math.min(this.size[0] / width, this.size[1] / height);
    const fitted = [width * stretch, height * stretch];
    return fitted.every((side, axis) => this.size[axis] - side < 2 * stretch) ? this.size : fitted;
  }

  draw() {
    const loaded = PANES.filter((name) => this.shown[name] && this.images[name].complete && this.images[name].naturalWidth);
    [this.width, this.height] = this.size.map((side, axis) => Math.max(side, ...loaded.map((name) => this.extent(name)[axis])));
    this.root.dataset.view = this.mode;
    this.root.classList.toggle("zoomed", this.zoom !== null);
    this.root.style.setProperty("--shape", `${this.size[0]} / ${this.size[1]}`);
    this.root.style.setProperty("--wipe", `${this.part(".wipe").value}%`);
    press(this.root.querySelectorAll("[data-mode]"), (button) => button.dataset.mode === this.mode);
    const [{ scale }, [left, top]] = [this.view(), this.origin()];
    const place = ({ style }, x, y, width, height) => {
      [style.left, style.top] = [`${left + x * scale}px`, `${top + y * scale}px`];
      [style.width, style.height] = [`${width * scale}px`, `${height * scale}px`];
    };
    this.part(".scale").textContent = `${Math.round(scale * 100)}%`;
    for (const name of loaded) {
      place(this.images[name], 0, 0, ...this.extent(name));
      this.images[name].classList.toggle("enlarged", scale >= 1 && !this.shown[name].isPreview);
    }
    for (const mark of this.root.querySelectorAll(".cursor")) {
      mark.hidden = !this.cursor?.marked;
      if (this.cursor) place(mark, this.cursor.x, this.cursor.y, 1, 1);
    }
    this.drawReadout(loaded.filter((name) => name !== "diff"));
  }

  drawReadout(names) {
    const { x, y } = this.cursor ?? {};
    const valuesOf = (name) => {
      const [image, [width, height]] = [this.images[name], this.extent(name)];
      const [column, row] = [((x + 0.5) * image.naturalWidth) / width, ((y + 0.5) * image.naturalHeight) / height];
      return `${name} ${colorAt(image, Math.floor(column), Math.floor(row), this.shown[name].isPreview)}`;
    };
    const parts = this.cursor ? [`x ${x} y ${y}`, ...names.map(valuesOf)] : [];
    this.part(".probe").replaceChildren(...parts.flatMap((text) => [element("span", {}, text), " "]));
  }
}
