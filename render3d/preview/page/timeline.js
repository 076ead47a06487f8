// Plays, scrubs and steps through the frames, and marks shots and keys.

import { byId, clamp, element, isShortcut, percent, update } from "./dom.js";
import { hold, known, on, redraw, wanted } from "./session.js";

const LABEL_PIXELS = 70, KEY_PIXELS = 4; // the least between two labels, and between two keys
const tracks = byId("tracks");

const lastFrame = () => known.scene.frames - 1;
const presentFrame = () => Math.min(Math.round(wanted.time * known.scene.fps), lastFrame());
const placeOf = (frame) => percent(frame / known.scene.frames);
const isLooping = () => byId("loop").ariaPressed === "true";

function goTo(frame, moving = false) {
  wanted.playing = false;
  wanted.time = clamp(frame, 0, lastFrame()) / known.scene.fps;
  redraw({ moving });
}

let animation;

/** By the clock: where drawing is slower, frames are left out. */
function play(position, since) {
  animation = requestAnimationFrame((now) => {
    if (!wanted.playing) return;
    const { frames, fps } = known.scene;
    position += (Math.max(now - since, 0) / 1000) * fps * byId("speed").value;
    if (position >= frames && !(isLooping() && frames > 1)) return goTo(lastFrame());
    position %= frames;
    if (Math.floor(position) !== presentFrame()) {
      wanted.time = Math.floor(position) / fps;
      redraw();
    }
    play(position, now);
  });
}

function togglePlaying() {
  if (wanted.playing) return goTo(presentFrame());
  wanted.playing = true;
  cancelAnimationFrame(animation);
  play(presentFrame() === lastFrame() ? 0 : presentFrame(), performance.now());
  redraw();
}

function goToMark(direction) {
  const marks = [0, lastFrame(), ...known.scene.keys, ...known.scene.shots.map(([start]) => start)];
  const beyond = marks.filter((mark) => (mark - presentFrame()) * direction > 0);
  if (beyond.length) goTo(beyond.reduce((a, b) => ((a - b) * direction < 0 ? a : b)));
}

function placed(made, frame) {
  made.style.left = placeOf(frame);
  return made;
}

function rulerTicks({ frames, fps }) {
  const least = (frames / fps) * (LABEL_PIXELS / tracks.clientWidth);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = [1, 2, 5, 10].find((each) => each * power >= least) * power;
  return Array.from({ length: Math.ceil((5 * frames) / fps / step) }, (_, index) => {
    const seconds = Number(((index * step) / 5).toPrecision(8));
    return placed(element("span", {}, ...(index % 5 ? [] : [`${seconds} s`])), seconds * fps);
  });
}

function shotBar([start, stop], index) {
  const title = `Shot ${index + 1}: frames ${start} to ${stop - 1}`;
  const bar = placed(element("div", { title }, `Shot ${index + 1}`), start);
  bar.style.width = placeOf(stop - start);
  return bar;
}

function keyMarks({ keys, frames }) {
  let last = -Infinity;
  const apart = keys.filter((frame) => {
    const isApart = ((frame - last) / frames) * tracks.clientWidth >= KEY_PIXELS;
    if (isApart) last = frame;
    return isApart;
  });
  return apart.map((frame) => placed(element("i", { title: `Key at frame ${frame}`, frame }), frame));
}

function showTracks() {
  const scene = known.scene;
  byId("timeline").hidden = !(scene?.frames > 1);
  if (!tracks.clientWidth) return;
  byId("ruler").replaceChildren(...rulerTicks(scene));
  byId("shots").replaceChildren(...scene.shots.map(shotBar));
  byId("shots").hidden = !scene.shots.length;
  byId("keys").replaceChildren(...keyMarks(scene));
  tracks.ariaValueMax = lastFrame();
}

function showTime() {
  if (byId("timeline").hidden) return;
  const frame = (tracks.ariaValueNow = presentFrame());
  byId("playhead").style.left = placeOf(frame);
  update("seconds", { textContent: `${(frame / known.scene.fps).toFixed(2)} s` });
  update("frame-number", { textContent: `frame ${frame} / ${lastFrame()}` });
  if (byId("play").ariaLabel === (wanted.playing ? "Pause" : "Play")) return;
  byId("play").ariaLabel = wanted.playing ? "Pause" : "Play";
  byId("play").querySelector("use").setAttribute("href", wanted.playing ? "#i-pause" : "#i-play");
}

on("scene", showTracks);
on("scene change", showTime);
addEventListener("resize", showTracks);

function frameAt(event) {
  const { left, width } = tracks.getBoundingClientRect();
  return Math.round(((event.clientX - left) / width) * known.scene.frames);
}

tracks.addEventListener("pointerdown", (event) => {
  tracks.setPointerCapture(event.pointerId);
  hold(true);
  goTo(event.target.frame ?? frameAt(event), true);
});
tracks.addEventListener("pointermove", (event) => {
  if (tracks.hasPointerCapture(event.pointerId) && frameAt(event) !== presentFrame()) goTo(frameAt(event), true);
});
tracks.addEventListener("lostpointercapture", () => hold(false));

const step = (direction) => (event) => goTo(presentFrame() + direction * (event.shiftKey ? 10 : 1), event.repeat);
const toStart = () => goTo(0), toEnd = () => goTo(lastFrame());

byId("to-start").onclick = toStart;
byId("step-back").onclick = step(-1);
byId("play").onclick = togglePlaying;
byId("step-on").onclick = step(1);
byId("to-end").onclick = toEnd;
byId("loop").onclick = () => (byId("loop").ariaPressed = !isLooping());

function onKeys(target, actions) {
  target.addEventListener("keydown", (event) => {
    const action = actions[event.key] ?? actions[event.code];
    const pressesButton = event.key === " " && event.target.closest("button");
    if (!action || pressesButton || !isShortcut(event) || byId("timeline").hidden) return;
    event.preventDefault();
    action(event);
  });
}

onKeys(tracks, { ArrowLeft: step(-1), ArrowRight: step(1) });
onKeys(window, {
  " ": (event) => event.repeat || togglePlaying(),
  Comma: step(-1), Period: step(1), Home: toStart, End: toEnd,
  "[": () => goToMark(-1), "]": () => goToMark(1),
});
