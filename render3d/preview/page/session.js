// What this tab wants to see, and its talk with the server.
//
// While something moves, a request is sent only once the last is answered, and holds the newest state, so none
// ever waits in a queue. A request for a resting picture may be overtaken at any time.

const REST_MS = 110;
const HELD_REST_MS = 450; // a hand that pauses in a drag is likely to go on
const RECONNECT_MS = 1000;

export const wanted = { time: 0, playing: false, views: {}, params: new Map() };
export const known = {
  online: false,
  files: null, // whether they load, and their problems
  scene: null,
  picture: null, // what the server said of the picture that shows, and its file
  refining: null, // how far the light of the last request has been traced
  refusal: [], // the problems of the last request
};

const listeners = new Map();
let socket, header, restTimer;
let sent = { number: 0 }, isAnswered = true, newestAnswer = 0, next = null, decoding = 0, held = false;
let lastShown = Promise.resolve();

/** The events are the server's kinds of message, "change" of what is wanted, and "connection". */
export function on(events, listener) {
  for (const event of events.split(" ")) listeners.set(event, [...(listeners.get(event) ?? []), listener]);
}

function emit(event, ...details) {
  for (const listener of listeners.get(event) ?? []) listener(...details);
}

export function send(message) {
  if (known.online) socket.send(JSON.stringify(message));
}

export function request(type, more) {
  return { type, number: sent.number + 1, ...wanted, params: Object.fromEntries(wanted.params), ...more };
}

/** Call it after changing `wanted`. More such changes are to be expected if it is `moving`. */
export function redraw({ moving = false } = {}) {
  next = { moving: moving || wanted.playing, waited: !isAnswered || decoding > 1 };
  known.refining = null;
  restSoon(next.moving);
  flush();
  emit("change");
}

/** Says whether a finger or a mouse button is down. */
export function hold(isHeld) {
  held = isHeld;
  if (restTimer) restSoon(true);
}

/** Whether the picture shows all that is wanted, at full size. */
export function isResting() {
  return !next && Boolean(known.picture?.resting) && known.picture.number === sent.number;
}

function restSoon(isMoving) {
  clearTimeout(restTimer);
  restTimer = isMoving && !wanted.playing ? setTimeout(redraw, held ? HELD_REST_MS : REST_MS) : null;
}

function flush() {
  if (!next || !known.online || !known.files?.loaded || decoding > 1 || (sent.moving && !isAnswered)) return;
  send((sent = request("draw", next)));
  [next, isAnswered] = [null, false];
}

function receive(message) {
  if (message.type === "picture") return (header = message);
  if (message.type === "refused" && message.number < newestAnswer) return;
  if (message.type === "scene") known.scene = message;
  if (message.type === "refining" && message.number === sent.number && !next) known.refining = message;
  if (message.type === "files") {
    if (known.files && known.files.source !== message.source) return location.reload(); // another preview's port
    known.files = message;
  }
  if (message.type === "refused") {
    known.refusal = message.problems;
    answered(message);
  }
  emit(message.type, message);
  // Only now, since the changed params that no longer fit the files have been dropped.
  if (message.type === "files" && (!message.problems.length || !isResting())) redraw();
}

function answered(message) {
  newestAnswer = message.number;
  isAnswered ||= message.number === sent.number;
  flush();
}

function receivePicture(picture) {
  if (picture.number < newestAnswer) return; // a resting one, which moving ones have overtaken
  decoding += 1;
  known.refusal = [];
  answered(picture); // the server draws the next one while this one is decoded
  const decoded = createImageBitmap(picture.file, { colorSpaceConversion: "none" });
  lastShown = lastShown
    .then(async () => {
      const bitmap = await decoded;
      emit("picture", (known.picture = picture), bitmap);
    })
    .catch(reportError)
    .finally(() => {
      decoding -= 1;
      flush();
    });
}

// Each run of the server has a new token. The first tab that has it tells those that were left on this port.
const otherTabs = new BroadcastChannel("address");
otherTabs.onmessage = ({ data }) => history.replaceState(null, "", data);

export function connect() {
  socket = new WebSocket(`ws://${location.host}${location.pathname}socket`);
  socket.binaryType = "arraybuffer";
  socket.onopen = () => {
    [known.online, isAnswered] = [true, true];
    otherTabs.postMessage(location.pathname);
    emit("connection");
  };
  socket.onmessage = ({ data }) =>
    typeof data === "string" ? receive(JSON.parse(data)) : receivePicture({ ...header, file: new Blob([data]) });
  socket.onclose = () => {
    known.online = false;
    emit("connection");
    setTimeout(connect, RECONNECT_MS);
  };
}
