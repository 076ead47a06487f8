// A control for each of the scene's params. Each maker takes the param and a function that changes its text,
// and gives its inputs and a function that shows a text in them.

import { byId, copy, element, update } from "./dom.js";
import { known, on, redraw, wanted } from "./session.js";

function input(type, properties, changed) {
  const made = element("input", { type, spellcheck: false, ...properties });
  made.oninput = () => changed(made);
  return made;
}

function flag(param, change) {
  const box = input("checkbox", { role: "switch" }, () => change(String(box.checked)));
  return [[box], (text) => (box.checked = text.toLowerCase() === "true")];
}

/** A range around the scene's value. Whole numbers may be counts, so they stay whole, but for the smallest. */
function rangeFor(text) {
  const size = Math.abs(Number(text));
  const power = 10 ** Math.floor(Math.log10(2 * size || 1));
  const max = size > 0.1 && size < 1 ? 1 : [1, 2, 5, 10].find((each) => each * power >= 2 * size) * power;
  const isWhole = /^[-+]?\d+$/.test(text) && size > 2;
  return { min: Number(text) < 0 ? -max : 0, max, step: isWhole ? 1 : Number((max / 100).toPrecision(1)) };
}

function number(param, change) {
  const field = input("number", { step: "any" }, () => field.value && change((slider.value = field.value)));
  const slider = input("range", rangeFor(param.text), () => change((field.value = slider.value)));
  return [[slider, field], (text) => (slider.value = field.value = text)];
}

function vector(param, change) {
  const values = () => fields.map((field) => field.value);
  const changed = () => values().every(Boolean) && change(`[${values().join(", ")}]`);
  const fields = param.items.map(() => input("number", { step: "any" }, changed));
  return [fields, (text) => text.slice(1, -1).split(", ").forEach((item, index) => (fields[index].value = item))];
}

/** The three or four pairs of hex digits of a CSS colour. */
function hexOf(text) {
  const pixel = new OffscreenCanvas(1, 1).getContext("2d");
  pixel.fillStyle = text;
  if (pixel.fillStyle.startsWith("#")) return pixel.fillStyle;
  const [red, green, blue, alpha = 1] = pixel.fillStyle.match(/[\d.]+/g).map(Number);
  const levels = [red, green, blue, 255 * (alpha || 1)];
  return `#${levels.map((level) => Math.round(level).toString(16).padStart(2, "0")).join("")}`;
}

function color(param, change) {
  const showSwatch = () => (picker.value = hexOf(field.value).slice(0, 7));
  const picker = input("color", {}, () => change((field.value = picker.value + hexOf(field.value).slice(7))));
  const field = input("text", { className: "code" }, () => {
    showSwatch();
    change(field.value);
  });
  return [[picker, field], (text) => showSwatch((field.value = text))];
}

function palette(param, change) {
  let colors;
  const pickers = param.items.map((_, index) =>
    input("color", {}, (picker) => {
      colors[index] = picker.value + hexOf(colors[index]).slice(7);
      change(`[${colors.map((each) => JSON.stringify(each)).join(", ")}]`);
    }),
  );
  const show = (text) => {
    colors = text === param.text ? [...param.items] : JSON.parse(text);
    colors.forEach((each, index) => (pickers[index].value = hexOf(each).slice(0, 7)));
  };
  return [pickers, show];
}

function text(param, change) {
  const className = param.kind === "list" ? "code" : "";
  const field = element("textarea", { rows: 1, className, spellcheck: false, oninput: () => change(field.value) });
  return [[field], (shown) => (field.value = shown)];
}

const MAKERS = { flag, number, vector, color, palette, text, list: text };

function row(param, index) {
  const change = (changed, moving = true) => {
    if (changed === param.text) wanted.params.delete(param.name);
    else wanted.params.set(param.name, changed);
    made.classList.toggle("changed", wanted.params.has(param.name));
    redraw({ moving });
  };
  const [inputs, show] = MAKERS[param.kind](param, change);
  for (const each of inputs.slice(0, -1)) each.ariaLabel = `${param.name} (${each.type})`;
  inputs.at(-1).id = `param-${index}`;

  const label = element("label", { htmlFor: `param-${index}`, title: param.name }, param.name);
  const icon = byId("reset-params").querySelector("svg").cloneNode(true);
  const reset = element("button", { className: "icon", title: "Reset", ariaLabel: `Reset ${param.name}` }, icon);
  reset.onclick = () => {
    show(param.text);
    change(param.text, false);
  };
  const title = param.fixed ? "--set cannot name this param" : "";
  const fields = element("fieldset", { disabled: param.fixed, title }, ...inputs);
  const made = element("div", { className: "param" }, element("div", { className: "name" }, label, reset), fields);
  made.classList.toggle("changed", wanted.params.has(param.name));
  show(wanted.params.get(param.name) ?? param.text);
  return made;
}

let shown = [];

function showControls() {
  byId("params").hidden = !shown.length;
  byId("controls").replaceChildren(...shown.map(row));
}

const formOf = (param) => param && `${param.kind} ${param.items?.length}`;

// An edit of the file keeps the changes that still fit their params.
on("files", ({ params }) => {
  if (!params || JSON.stringify(params) === JSON.stringify(shown)) return;
  const outdated = [...wanted.params].filter(([name, changed]) => {
    const [before, now] = [shown, params].map((some) => some.find((param) => param.name === name));
    return formOf(before) !== formOf(now) || now.text === changed;
  });
  for (const [name] of outdated) wanted.params.delete(name);
  shown = params;
  showControls();
});

on("change picture refused", () => {
  const count = wanted.params.size;
  update("changed-count", { textContent: `${count} changed`, hidden: !count });
  update("reset-params", { disabled: !count });
  update("copy-params", { disabled: !count || !known.picture?.paramOptions || known.refusal.length > 0 });
});

byId("copy-params").onclick = () => copy(known.picture.paramOptions, "the changes as --set options");
byId("reset-params").onclick = () => {
  wanted.params.clear();
  showControls();
  redraw();
};
