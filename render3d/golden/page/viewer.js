// One scene's frames or a model's sides: the timeline, playback, and stepping from change to change.

const MOST_BARS = 300;
const STATES = ["same", "tolerated", "new", "unchecked", "changed"]; // a bar of several frames shows the last
const STATE_NAMES = { unchecked: "changed, not measurable" };

const differs = (entry) => entry.state !== "same" && entry.state !== "tolerated";
const labelOf = ({ key }) => (typeof key === "number" ? `Frame ${key}` : key[0].toUpperCase() + key.slice(1));
const mostChanged = (entries) => entries.reduce((a, b) => ((b.change ?? 0) > (a.change ?? 0) ? b : a));

class Viewer {
  playing = null; // the request for the next animation frame
  region = -1; // which change of this frame "Go to change" last went to

  constructor(card, { frames, sides, size, fps, messages }) {
    Object.assign(this, { frames, size, fps, messages, entries: [...frames, ...sides] });
    this.root = card.appendChild(fromTemplate("viewer"));
    this.panes = new Panes(this.root, size);
    if (!this.entries.some(({ full, preview }) => (full?.expected ?? preview?.expected) !== undefined)) {
      this.panes.mode = "alone";
    }
    this.part(".timeline").hidden = frames.length < 2;
    this.buildTimeline();
    this.buildShortcuts(sides);
    this.part(".find").onclick = () => this.goToChange();
    this.show(this.firstToShow());
  }

  /** The worst frame with an exact diff, unless another changed far more. */
  firstToShow() {
    const changed = this.entries.filter(differs);
    const most = mostChanged(changed.length ? changed : this.entries);
    const measured = changed.filter((entry) => entry.full?.diff !== undefined);
    const best = measured.length ? mostChanged(measured) : most;
    return (most.change ?? 0) > 2 * (best.change ?? 0) ? most : best;
  }

  part(selector) {
    return this.root.querySelector(selector);
  }

  /** A bar's colour is its frames' state, and its height is how much their previews changed. */
  buildTimeline() {
    const { frames } = this;
    const count = Math.min(frames.length, MOST_BARS);
    const highest = mostChanged(frames).change || 1;
    const bars = Array.from({ length: count }, (_, bar) => {
      const own = frames.slice(...[bar, bar + 1].map((edge) => Math.floor((edge * frames.length) / count)));
      const state = STATES.findLast((name) => own.some((frame) => frame.state === name));
      const made = element("span", { className: state });
      if (own.some(differs)) made.style.setProperty("--change", 0.2 + (0.8 * (mostChanged(own).change ?? 0)) / highest);
      return made;
    });
    this.part(".strip").append(...bars);
    this.part(".strip").classList.toggle("short", count <= 60);
    this.part(".track").style.setProperty("--count", frames.length);
    for (const state of STATES.toReversed()) {
      const own = frames.filter((frame) => frame.state === state).length;
      if (own) this.part(".legend").append(element("span", { className: state }, `${own} ${STATE_NAMES[state] ?? state}`));
    }
    if (mostChanged(frames).change) this.part(".legend").append(element("span", { className: "note" }, "taller bars changed more"));

    const scrub = Object.assign(this.part(".scrub"), { max: frames.length - 1, value: 0 });
    const go = (step) => this.stopAt(frames.at((scrub.valueAsNumber + step) % frames.length));
    scrub.oninput = () => go(0);
    this.part(".previous").onclick = () => go(-1);
    this.part(".next").onclick = () => go(1);
    this.part(".play").onclick = () => (this.playing ? this.stopAt(this.entry) : this.play());
  }

  buildShortcuts(sides) {
    const isStill = this.frames.length < 2;
    const offered = [...this.frames.filter((frame) => frame.full || isStill), ...sides];
    this.shortcuts = new Map();
    for (const entry of isStill && !sides.length ? [] : offered) {
      const label = isStill && entry === this.frames[0] ? "Default view" : labelOf(entry);
      const button = element("button", { onclick: () => this.stopAt(entry), title: entry.state }, label);
      if (sides.length) button.className = button.dataset.state = entry.state;
      this.shortcuts.set(this.part(".shortcuts").appendChild(button), entry);
    }
  }

  play() {
    const [first, started] = [this.part(".scrub").valueAsNumber, performance.now()];
    const tick = () => {
      this.playing = requestAnimationFrame(tick);
      const elapsed = Math.floor(((performance.now() - started) / 1000) * this.fps);
      const frame = this.frames[(first + elapsed) % this.frames.length];
      if (frame !== this.entry) this.show(frame);
    };
    this.part(".play").textContent = "Pause";
    this.panes.read([-1, -1]);
    tick();
  }

  stopAt(entry) {
    cancelAnimationFrame(this.playing);
    this.playing = null;
    this.part(".play").textContent = "Play";
    this.show(entry);
  }

  /** Full size where there is one, but previews throughout playback, which would flicker otherwise. */
  show(entry) {
    this.entry = entry;
    this.region = -1;
    const shown = {};
    for (const name of PANES) {
      const [full, preview] = [entry.full?.[name], entry.preview?.[name]];
      const isPreview = full === undefined || (this.playing !== null && preview !== undefined);
      if ((full ?? preview) !== undefined) shown[name] = { index: isPreview ? preview : full, isPreview };
    }
    this.panes.show(shown);
    if (this.frames.includes(entry)) {
      this.part(".scrub").value = this.frames.indexOf(entry);
      this.part(".scrub").ariaValueText = `${labelOf(entry)}, ${entry.state}`;
    }
    this.part(".position").textContent = labelOf(entry);
    press(this.shortcuts.keys(), (button) => this.shortcuts.get(button) === entry);
    this.part(".figures").textContent = this.describe(entry, shown);
  }

  describe(entry, shown) {
    if (entry.figures) return this.messages.includes(entry.figures) ? "" : entry.figures;
    if (entry.state === "same") return "Unchanged.";
    if (!shown.expected) return "The baseline has no picture of this.";
    if (entry.preview?.diff !== undefined && !entry.preview.regions.length) {
      return "Changed, by too little to show in previews.";
    }
    return "Changed. The baseline has only a preview of this frame.";
  }

  /** The changes of one frame, as rectangles of the full-size frame. */
  regionsOf({ full, preview }) {
    if (full?.diff !== undefined) return full.regions;
    const stretch = Math.max(1, Math.max(...this.size) / RESULTS.previewSide);
    return (preview?.regions ?? []).map((box) => box.map((value) => value * stretch));
  }

  /** Runs of consecutive changed frames. Each side of a model is a run of its own. */
  runs() {
    const runs = [];
    this.entries.forEach((entry, index) => {
      const before = this.entries[index - 1];
      if (!differs(entry)) return;
      if (before && differs(before) && before.key === entry.key - 1) runs.at(-1).push(entry);
      else runs.push([entry]);
    });
    return runs;
  }

  /** To the next change in this frame and, after the last, to the next run of changed frames. */
  goToChange() {
    let [entry, region] = [this.entry, this.region + 1];
    if (region >= this.regionsOf(entry).length) {
      const [runs, here] = [this.runs(), this.entries.indexOf(entry)];
      const run = runs.find(([first]) => this.entries.indexOf(first) > here) ?? runs[0] ?? [entry];
      const staysHere = run.includes(entry) && this.regionsOf(entry).length;
      [entry, region] = [staysHere ? entry : mostChanged(run), 0];
    }
    this.stopAt(entry);
    this.region = region;
    const regions = this.regionsOf(entry);
    if (!regions.length) return this.panes.zoomTo(0);
    this.panes.focusOn(regions[region]);
    this.part(".figures").prepend(element("b", {}, `Change ${region + 1} of ${regions.length}. `));
  }
}
