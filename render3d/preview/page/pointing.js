// Says what lies under the pointer, while the picture rests.

import { byId, clamp, element, percent, shortened } from "./dom.js";
import { isResting, known, on, send } from "./session.js";
import { isDragging, steer } from "./steering.js";
import { centred } from "./view.js";

const GAP = 16;
const viewport = byId("viewport"), card = byId("pointed"), outline = byId("outline");

let place = null; // of the pointer, in the window
let isAsking = false, isOutdated = false, wantsCentring = false;

function ask() {
  isOutdated = isAsking;
  if (isAsking || !place || !isResting() || isDragging() || !known.online) return;
  const { left, top, width, height } = byId("frame").getBoundingClientRect();
  send({ type: "point", x: (place.x - left) / width, y: (place.y - top) / height });
  isAsking = true;
}

function hide() {
  if (!card.hidden) card.hidden = outline.hidden = true;
}

function show({ name, kind, groups, file, line, point, box }) {
  const names = name === null ? groups : [...groups, name];
  const coordinate = (text, axis) => element("span", { className: `axis-${axis}` }, element("b", {}, "xyz"[axis]), text);
  card.replaceChildren(
    element("strong", {}, names.join(" › ") || kind),
    names.length ? element("span", { className: "kind" }, kind) : "",
    element("code", {}, (file || known.files.source) + (line ? `:${line}` : "")),
    point ? element("code", { className: "point" }, ...shortened(point).map(coordinate)) : "",
  );
  const [left, top, width, height] = box.map((pixels, index) => percent(pixels / known.scene.size[index % 2]));
  Object.assign(outline.style, { left, top, width, height });
  card.hidden = outline.hidden = false;

  const stage = viewport.getBoundingClientRect();
  const beside = (at, size, room) => clamp(at + GAP + size > room ? at - GAP - size : at + GAP, 0, room - size);
  const x = beside(place.x - stage.left, card.offsetWidth, stage.width);
  card.style.translate = `${x}px ${beside(place.y - stage.top, card.offsetHeight, stage.height)}px`;
}

on("pointed", ({ object }) => {
  isAsking = false;
  if (object && place && isResting()) show(object);
  else hide();
  if (isOutdated) return ask();
  if (wantsCentring && object?.point && object.shot === known.picture.shot) steer((view) => centred(view, object.point), false);
  wantsCentring = false;
});

on("picture", ask);
on("change", hide);
on("connection", () => (isAsking = false));

for (const type of ["pointermove", "pointerdown", "dblclick"]) {
  viewport.addEventListener(type, (event) => {
    place = isDragging() && event.pointerType === "touch" ? null : { x: event.clientX, y: event.clientY };
    wantsCentring ||= type === "dblclick" && isResting();
    ask();
  });
}

viewport.addEventListener("pointerleave", (event) => {
  if (event.pointerType === "touch") return; // a tap's card stays
  place = null;
  hide();
});
