// Moves of a view: {position, look_at, up, right, ortho}. `up` is the axis that it orbits, and `right` is level.

import { clamp } from "./dom.js";

const scaled = (a, factor) => a.map((each) => each * factor);
const sum = (...vectors) => [0, 1, 2].map((axis) => vectors.reduce((total, each) => total + each[axis], 0));
const difference = (a, b) => sum(a, scaled(b, -1));
const cross = ([ax, ay, az], [bx, by, bz]) => [ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx];
const unit = (a) => scaled(a, 1 / Math.hypot(...a));
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

export const distanceOf = (view) => Math.hypot(...difference(view.look_at, view.position));

/** The camera's right, top and forward. */
export function axesOf(view) {
  const forward = unit(difference(view.look_at, view.position));
  return [view.right, cross(view.right, forward), forward];
}

/** Its right and forward, after a turn to the right and a tilt downward in radians. It never tips over. */
function turnedAxes(view, turn, tilt) {
  const [, top, forward] = axesOf(view);
  const pitch = clamp(Math.atan2(-dot(forward, view.up), dot(top, view.up)) + tilt, -Math.PI / 2, Math.PI / 2);
  const ahead = cross(view.up, view.right);
  const right = unit(sum(scaled(view.right, Math.cos(turn)), scaled(ahead, -Math.sin(turn))));
  return [right, sum(scaled(cross(view.up, right), Math.cos(pitch)), scaled(view.up, -Math.sin(pitch)))];
}

function facing(view, right, forward, distance = distanceOf(view)) {
  return { ...view, right, position: difference(view.look_at, scaled(forward, distance)) };
}

function shifted(view, offset) {
  return { ...view, position: sum(view.position, offset), look_at: sum(view.look_at, offset) };
}

export const orbited = (view, turn, tilt) => facing(view, ...turnedAxes(view, turn, tilt));

/** The eye stays where it is. */
export function turned(view, turn, tilt) {
  const [right, forward] = turnedAxes(view, turn, tilt);
  return { ...view, right, look_at: sum(view.position, scaled(forward, distanceOf(view))) };
}

/** In the picture's plane, by world units. */
export function panned(view, across, upward) {
  const [right, top] = axesOf(view);
  return shifted(view, sum(scaled(right, across), scaled(top, upward)));
}

/** On the level, wherever it looks. */
export function walked(view, across, upward, ahead) {
  const level = cross(view.up, view.right);
  return shifted(view, sum(scaled(view.right, across), scaled(view.up, upward), scaled(level, ahead)));
}

/** Shows `factor` times as much, within what the numbers can still tell apart. */
export function zoomed(view, factor) {
  const bounded = (size) => clamp(size * factor, 1e-9 * (Math.hypot(...view.look_at) || 1e-9), 1e15);
  if (view.ortho !== null) return { ...view, ortho: bounded(view.ortho) };
  return facing(view, view.right, axesOf(view)[2], bounded(distanceOf(view)));
}

/** With a point in its middle, at the depth that the point has now. */
export function centred(view, point) {
  const forward = axesOf(view)[2];
  return facing({ ...view, look_at: point }, view.right, forward, dot(difference(point, view.position), forward));
}

/** From the side that a unit vector points to. */
export function seenFrom(view, side) {
  const forward = scaled(side, -1);
  const level = cross(forward, view.up);
  if (Math.hypot(...level) > 1e-6) return facing(view, unit(level), forward);
  return facing(view, Math.abs(side[0]) > 0.5 ? [0, 0, -1] : [1, 0, 0], forward);
}
