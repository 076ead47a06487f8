// Steers the camera by mouse, touch and keys. Each shot keeps a view of its own.

import { byId, clamp, isShortcut } from "./dom.js";
import { hold, isResting, known, on, redraw, wanted } from "./session.js";
import { distanceOf, orbited, panned, turned, walked, zoomed } from "./view.js";

const CLICK_PIXELS = 4; // a pointer that moves less has not dragged
const ZOOM_A_WHEEL_PIXEL = 0.0015;
const TAP_SECONDS = 1 / 30; // the least that a key counts for
// For each second that a key is down. Walking is in distances to what the camera looks at.
const KEY_RADIANS = 1.6, KEY_PIXELS = 500, KEY_ZOOM = 1.2, KEY_WALK = 0.8;

const viewport = byId("viewport");

export const presentView = () => known.picture && (wanted.views[known.picture.shot] ?? known.picture.ownView);
export const isSteered = () => Boolean(known.picture && wanted.views[known.picture.shot]);

export function steer(move, moving = true) {
  if (!known.picture) return;
  wanted.views[known.picture.shot] = move(presentView());
  redraw({ moving });
}

export function resetView() {
  wanted.views = {};
  redraw();
}

// Once a view has been pasted into the file, the file's camera takes over, so that later edits of it show.
let isEdited = false;
on("files", () => (isEdited = true));
on("scene", ({ shots }) => {
  for (const shot of Object.keys(wanted.views)) if (shot >= (shots.length || 1)) delete wanted.views[shot];
});
on("picture", ({ shot, isOwnView, ownView }) => {
  const view = wanted.views[shot];
  if (view && (view.ortho === null) !== (ownView.ortho === null)) view.ortho = ownView.ortho; // an edit of the lens
  if (!isResting()) return;
  if (isEdited && isOwnView) {
    delete wanted.views[shot];
    redraw();
  }
  isEdited = false;
});

/** So that what it looks at follows a pointer by these pixels of the screen. */
function dragged(view, right, down) {
  const { viewHeight, focalLength } = known.picture;
  const unitsAPixel = view.ortho === null ? distanceOf(view) / focalLength : view.ortho / viewHeight;
  const scale = (unitsAPixel * known.scene.size[0]) / byId("frame").clientWidth;
  return panned(view, -right * scale, down * scale);
}

const pointers = new Map();
let radians; // for each pixel of a drag; measured at its start, since measuring makes the browser lay the page out
export const isDragging = () => viewport.classList.contains("dragging");

function grip() {
  const [first, second = first] = pointers.values();
  const spread = Math.hypot(first.x - second.x, first.y - second.y);
  return { x: (first.x + second.x) / 2, y: (first.y + second.y) / 2, spread };
}

viewport.addEventListener("pointerdown", (event) => {
  viewport.setPointerCapture(event.pointerId);
  pointers.set(event.pointerId, { x: event.clientX, y: event.clientY });
  radians = (1.5 * Math.PI) / Math.max(viewport.clientHeight, 400);
  hold(true);
});

viewport.addEventListener("pointermove", (event) => {
  const last = pointers.get(event.pointerId);
  if (!last || (!isDragging() && Math.hypot(event.clientX - last.x, event.clientY - last.y) < CLICK_PIXELS)) return;
  viewport.classList.toggle("dragging", true);
  const before = grip();
  pointers.set(event.pointerId, { x: event.clientX, y: event.clientY });
  const after = grip();
  const [right, down] = [after.x - before.x, after.y - before.y];
  steer((view) => {
    if (pointers.size > 1) return zoomed(dragged(view, right, down), (before.spread || 1) / (after.spread || 1));
    if (event.shiftKey || event.buttons & 6) return dragged(view, right, down);
    if (event.altKey || event.ctrlKey) return turned(view, (right * radians) / 3, (down * radians) / 3);
    return orbited(view, right * radians, down * radians);
  });
});

viewport.addEventListener("lostpointercapture", (event) => {
  pointers.delete(event.pointerId);
  if (pointers.size) return;
  viewport.classList.remove("dragging");
  hold(false);
});

viewport.addEventListener("contextmenu", (event) => event.preventDefault());

viewport.addEventListener(
  "wheel",
  (event) => {
    event.preventDefault();
    // A pinch on a touchpad comes as small turns of the wheel with Ctrl.
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 6 : 1);
    if (pixels) steer((view) => zoomed(view, Math.exp(clamp(pixels, -240, 240) * ZOOM_A_WHEEL_PIXEL)));
  },
  { passive: false },
);

let isShifted = false;

const arrow = (right, down) => (view, seconds) =>
  isShifted
    ? dragged(view, -right * KEY_PIXELS * seconds, -down * KEY_PIXELS * seconds)
    : orbited(view, -right * KEY_RADIANS * seconds, -down * KEY_RADIANS * seconds);
const walk = (...way) => (view, seconds) =>
  walked(view, ...way.map((each) => each * seconds * KEY_WALK * (isShifted ? 3 : 1) * (view.ortho ?? distanceOf(view))));
const turn = (right) => (view, seconds) => turned(view, right * KEY_RADIANS * seconds, 0);
const zoom = (out) => (view, seconds) => zoomed(view, Math.exp(out * KEY_ZOOM * seconds));

// Letters go by their place on the keyboard, and signs by what they show.
const KEYS = {
  ArrowLeft: arrow(-1, 0), ArrowRight: arrow(1, 0), ArrowUp: arrow(0, -1), ArrowDown: arrow(0, 1),
  KeyW: walk(0, 0, 1), KeyS: walk(0, 0, -1), KeyA: walk(-1, 0, 0), KeyD: walk(1, 0, 0),
  KeyR: walk(0, 1, 0), KeyF: walk(0, -1, 0), KeyQ: turn(-1), KeyE: turn(1),
  "+": zoom(-1), "=": zoom(-1), "-": zoom(1), _: zoom(1),
};

const pressed = new Map();
let animation = null;

function applyKeys(since) {
  animation = requestAnimationFrame((now) => {
    const seconds = clamp((now - since) / 1000, 0, 0.1);
    if (!pressed.size) return (animation = null);
    steer((view) => [...pressed.values()].reduce((moved, move) => move(moved, seconds), view));
    applyKeys(now);
  });
}

addEventListener("keydown", (event) => {
  isShifted = event.shiftKey;
  const move = KEYS[event.code] ?? KEYS[event.key];
  if (event.metaKey) pressed.clear(); // macOS then reports no key's release
  if (!move || !isShortcut(event)) return;
  event.preventDefault();
  if (pressed.has(event.code)) return;
  pressed.set(event.code, move);
  steer((view) => move(view, TAP_SECONDS));
  if (animation === null) applyKeys(performance.now());
});

addEventListener("keyup", (event) => {
  isShifted = event.shiftKey;
  pressed.delete(event.code);
});
addEventListener("blur", () => pressed.clear());
