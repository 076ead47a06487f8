// Saves the frame, and has the clip rendered. Both come as downloads.

import { byId, counted, element, toast } from "./dom.js";
import { isResting, known, on, redraw, request, send, wanted } from "./session.js";

const note = byId("clip-note"), bar = document.querySelector("#rendering progress");
let wantsFrame = false, started = 0;

function saveFrameIfReady() {
  if (!wantsFrame || !isResting() || !known.picture.exact) return;
  wantsFrame = false;
  const number = known.scene.frames > 1 ? `-${String(known.picture.frame).padStart(4, "0")}` : "";
  const href = URL.createObjectURL(known.picture.file);
  element("a", { href, download: `${known.scene.name}${number}.png` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

byId("save-frame").onclick = () => {
  if (wanted.playing) {
    wanted.playing = false;
    redraw();
  }
  wantsFrame = true;
  saveFrameIfReady();
  byId("save-frame").disabled = wantsFrame;
  if (wantsFrame && known.refining) toast("The frame is saved once it is traced");
};

on("picture", () => {
  saveFrameIfReady();
  byId("save-frame").disabled = wantsFrame;
});

// What was to be saved no longer shows.
on("change refused", () => {
  if (wantsFrame) byId("save-frame").disabled = wantsFrame = false;
});

function showClip(isRendering, ...words) {
  byId("rendering").hidden = !isRendering;
  byId("clip").hidden = isRendering || !(known.scene?.frames > 1);
  note.classList.remove("failed");
  note.replaceChildren(...words);
}

byId("render-clip").onclick = () => {
  if (!known.online || known.files.draft) return toast("The scene is not ready yet");
  send(request("clip", { moving: false, format: byId("format").value }));
  bar.removeAttribute("value");
  showClip(true, "Starting");
  note.scrollIntoView({ block: "nearest" });
};
byId("cancel-clip").onclick = () => {
  send({ type: "cancel" });
  showClip(true, "Stopping");
};

on("clip", ({ state, done, total, address, name, bytes, notices, message }) => {
  if (state === "rendering") {
    if (!done) started = performance.now();
    const left = done > 2 ? `, ${Math.ceil((((performance.now() - started) / done) * (total - done)) / 1000)} s left` : "";
    Object.assign(bar, { max: total, value: done });
    showClip(true, `${done} of ${counted(total, "frame")}${left}`);
  } else if (state === "done") {
    const link = element("a", { href: address, download: name }, name);
    const size = bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
    showClip(false, "Rendered ", link, [`, ${size}`, ...notices].join("\n"));
    link.click();
  } else {
    showClip(false, message ?? "Cancelled");
    note.classList.toggle("failed", state === "failed");
  }
});

on("connection", () => showClip(false));
on("scene", (scene) => (byId("clip").hidden = scene.frames < 2 || !byId("rendering").hidden));
on("files", ({ formats }) => {
  if (!byId("format").length) byId("format").append(...formats.map((name) => new Option(name.toUpperCase(), name)));
});
