// The camera's panel, the way back to the scene's camera, and the axes in the corner.

import { READING_MS, byId, copy, element, isShortcut, shortened, update } from "./dom.js";
import { known, on, wanted } from "./session.js";
import { isSteered, presentView, resetView, steer } from "./steering.js";
import { axesOf, dot, seenFrom } from "./view.js";

const AXIS_PIXELS = 27;
let listedAt = -Infinity;

const sides = [1, -1].flatMap((sign) =>
  [..."XYZ"].map((letter, axis) => {
    const direction = [0, 1, 2].map((each) => (each === axis ? sign : 0));
    const [className, label] = [`axis-${axis}`, `Look from ${sign > 0 ? "+" : "-"}${letter}`];
    const onclick = () => steer((view) => seenFrom(view, direction), false);
    const tip = element("button", { className, onclick, title: label, ariaLabel: label }, sign > 0 ? letter : "");
    const line = element("i", { className, hidden: sign < 0 });
    line.style.width = `${AXIS_PIXELS}px`;
    tip.normalize(); // an empty text would keep it from being :empty
    byId("axes").append(line, tip);
    return { direction, tip, line };
  }),
);

function showAxes() {
  const axes = axesOf(presentView());
  for (const { direction, tip, line } of sides) {
    const [x, y, depth] = axes.map((axis) => AXIS_PIXELS * dot(axis, direction));
    Object.assign(tip.style, { translate: `${x}px ${-y}px`, zIndex: Math.round(3 - depth / 13) });
    Object.assign(line.style, { scale: `${Math.hypot(x, y) / AXIS_PIXELS} 1`, rotate: `${Math.atan2(-y, x)}rad` });
  }
}

function rows([name, value]) {
  if (value.constructor === Object) return Object.entries(value).flatMap(rows);
  if (name === "pose") return rows(["pose at", value.slice(0, 3).map((row) => row[3])]);
  const cells = typeof value === "string" ? [value] : shortened([value].flat());
  return [element("dt", {}, name), ...cells.map((cell) => element("dd", {}, cell))];
}

const copyYaml = () => known.picture && copy(`${known.picture.cameraYaml}\n`, "the camera as YAML");

on("picture", (picture) => {
  showAxes();
  if (!picture.resting && performance.now() < listedAt + READING_MS) return;
  listedAt = performance.now();
  byId("camera").replaceChildren(...Object.entries(picture.camera).flatMap(rows));
  byId("axes").hidden = byId("copy-camera").disabled = byId("copy-camera-option").disabled = false;
  byId("copy-camera-option").hidden = known.scene.shots.length > 0; // a shot's own camera would win
});

on("picture change", () => {
  if (!known.picture) return;
  const shot = known.scene.shots.length ? `Shot ${known.picture.shot + 1} · ` : "";
  update("camera-state", { textContent: shot + (isSteered() ? "Moved" : "Scene's own") });
  byId("camera-state").classList.toggle("on", isSteered());
  update("reset-view", { hidden: !Object.keys(wanted.views).length });
});

byId("reset-view").onclick = resetView;
byId("copy-camera").onclick = copyYaml;
byId("copy-camera-option").onclick = () => copy(known.picture.cameraOption, "the camera as --set");

addEventListener("keydown", (event) => {
  if (!isShortcut(event)) return;
  if (event.key === "0") resetView();
  if (event.key.toLowerCase() === "c") copyYaml();
});
