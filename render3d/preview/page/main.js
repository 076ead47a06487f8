// Shows the pictures and the state of the preview, and starts it.

import { READING_MS, byId, counted, isShortcut, update } from "./dom.js";
import { connect, isResting, known, on } from "./session.js";
import { presentProblems } from "./problems.js";
import "./camera.js";
import "./export.js";
import "./params.js";
import "./pointing.js";
import "./timeline.js";

const SMALLEST_SHOWN = 480; // pixels of the longer side: only a smaller picture is enlarged
const canvas = byId("picture");
const context = canvas.getContext("bitmaprenderer");
let recent = []; // when the moving pictures of the last second showed
let rate = "", ratedAt = -Infinity;

on("picture", (picture, bitmap) => {
  const [width, height] = known.scene.size;
  document.body.style.setProperty("--aspect", width / height);
  document.body.style.setProperty("--widest", `${width * Math.ceil(SMALLEST_SHOWN / Math.max(width, height))}px`);
  if (canvas.width !== bitmap.width || canvas.height !== bitmap.height) {
    Object.assign(canvas, { width: bitmap.width, height: bitmap.height });
  }
  context.transferFromImageBitmap(bitmap);
  canvas.dataset.frame = picture.frame;
  byId("frame").hidden = false;
  const now = performance.now();
  recent = picture.resting ? [] : [...recent.filter((time) => time > now - 1000), now];
  if (recent.length < 3) [rate, ratedAt] = ["", -Infinity];
  else if (now > ratedAt + READING_MS) {
    const [count, share] = [(1000 * (recent.length - 1)) / (now - recent[0]), Math.round((100 * canvas.width) / width)];
    [rate, ratedAt] = [`${Math.round(count)} fps${share < 100 ? ` at ${share}%` : ""}`, now];
  }
});

function status() {
  if (!known.online) return ["offline", "Disconnected"];
  if (presentProblems().length) return ["broken", counted(presentProblems().length, "problem")];
  if (isResting() && known.picture.exact) return ["exact", "Final pixels"];
  if (known.refining) {
    const { paths, share } = known.refining;
    return ["working", `Tracing ${counted(paths, "path")}: ${Math.floor(100 * share)}%`];
  }
  return ["working", rate || "Drawing"];
}

on("connection files change picture refused refining", () => {
  const [className, textContent] = status();
  update("status", { className, textContent });
  document.body.classList.toggle("offline", !known.online);
});

on("files", ({ source }) => {
  byId("source").textContent = source.split(/[\\/]/).at(-1);
  byId("source").title = source;
  document.title = `${byId("source").textContent} · render3d`;
});

on("scene", ({ size, fps, frames }) => {
  const length = frames > 1 ? [`${Number(fps.toFixed(2))} fps`, `${Number((frames / fps).toFixed(2))} s`] : ["still"];
  byId("facts").textContent = [size.join(" × "), ...length].join(" · ");
});

byId("show-help").onclick = () => byId("help").showModal();
byId("help").onclick = (event) => event.target === byId("help") && byId("help").close();
addEventListener("keydown", (event) => event.key === "?" && isShortcut(event) && byId("help").showModal());
// After a click, Space plays: it does not press that button or switch again.
addEventListener("click", (event) => event.detail && event.target.closest("button, [type=checkbox]")?.blur());

connect();
