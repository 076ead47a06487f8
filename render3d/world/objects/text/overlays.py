"""Text on the screen, kept within the frame.

A text is fitted where it rests, so that it keeps its size and its line breaks while it moves.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from render3d.caching import MEGABYTE, bounded_cache
from render3d.errors import log
from render3d.limits import MAX_OVERLAY_EM, MAX_OVERLAYS
from render3d.numeric.arrays import Floats
from render3d.scene.schema.kinds import keys_of
from render3d.scene.schema.objects.text import TextNode
from render3d.snapshot import Overlay
from render3d.typography import glyph_images
from render3d.typography.font_stack import FontStack
from render3d.typography.layout import SHARE_BEFORE, Layout, lay_out
from render3d.world.emitter import EPSILON, SceneState
from render3d.world.node_set import NodeSet
from render3d.world.objects.text.typesetting import Setting, Typesetter

MARGIN = 0.02  # of the frame's shorter side, around a text that had to be fitted
LEAST_ROOM = 1 / 3  # of the frame's width: a text nearer to a side is moved, not squeezed

_MOST_SAMPLES = 256
_LINE_INK = 1.25  # ems: about the height of a line with accents and descenders
_PLACING = ("position", "rotation", "scale", "matrix")


class _Course(NamedTuple):
    """How an overlay moves along one axis, in fractions of the frame."""

    rest: float | None  # None: it only passes through the frame, as a ticker or rolling credits do
    leaves: bool = False  # it is animated to or from a place outside the frame


def _sets(node: TextNode, name: str) -> bool:
    """Whether it is an overlay with a value for this key."""
    return node.overlay is not None and getattr(node, name) != keys_of(TextNode)[name].default


class TextOverlays:
    def __init__(self, node_set: NodeSet[TextNode], typesetter: Typesetter) -> None:
        node_set.check_total(
            [int(node.overlay is not None) for node in node_set.nodes], "overlays", MAX_OVERLAYS
        )
        if ignored := [name for name in _PLACING if any(_sets(node, name) for node in node_set.nodes)]:
            log.warning("a text with overlay ignores its %s; use overlay and size", " and ".join(ignored))
        self._node_set, self._typesetter = node_set, typesetter
        self._anchor = node_set.bind(lambda node: node.overlay or 0.0, 2)
        self._rows = np.flatnonzero(~typesetter.in_world)

    def draw(self, state: SceneState, colors: Floats) -> Iterator[Overlay]:
        """`colors` are the sRGB of every row."""
        context, typesetter, values = self._node_set.context, self._typesetter, state.values
        rows = self._rows[self._node_set.visible(state)[self._rows]]
        for row, setting in zip(rows.tolist(), typesetter.settings(rows, values), strict=True):
            em = min(float(values[typesetter.size[row]]) * context.pixel_scale, MAX_OVERLAY_EM)
            if em > EPSILON and colors[row, 3] > 0:
                line_height, slots = float(values[typesetter.line_height[row]]), self._anchor[row].tolist()
                courses = tuple(self._courses.get(slot) or _Course(float(values[slot])) for slot in slots)
                layout, em, limits = _fitted(self, setting, em, line_height, courses, context.size)
                anchor = tuple(
                    _kept_within(at, course, side, *allowed)
                    for at, course, side, allowed in zip(
                        values[slots], courses, context.size, limits, strict=True
                    )
                )
                drawn = _drawn(
                    self, setting.fonts, layout, line_height, em, anchor, tuple(colors[row]), context.size
                )
                yield from (replace(each, order=int(self._node_set.order[row])) for each in drawn)

    @cached_property
    def _courses(self) -> dict[int, _Course]:
        """For each slot of an anchor that moves."""
        context, slots = self._node_set.context, np.unique(self._anchor[self._rows])
        if not context.varies(slots):
            return {}
        slots = slots[context.timeline.varies(slots)]
        times = map(context.time_of, context.sample_frames(_MOST_SAMPLES, context.timeline))
        paths = np.array([context.timeline.at(time)[slots] for time in times]).T
        return dict(zip(slots.tolist(), map(_course, paths), strict=True))


def _course(path: Floats) -> _Course:
    """It rests where it stands longest within the frame, or else where it ends."""
    inside = (path >= 0) & (path <= 1)
    places, counts = np.unique(path[1:][inside[1:] & (path[1:] == path[:-1])], return_counts=True)
    rest = float(places[counts.argmax()]) if len(places) else float(path[-1]) if inside[-1] else None
    return _Course(rest, not inside.all())


def _kept_within(at: float, course: _Course, side: int, least: float, most: float) -> float:
    """An anchor in pixels. One that is sent out of the frame is moved only as far as it is at rest."""
    if course.rest is None:
        return at * side
    if not course.leaves:
        return min(max(at * side, least), most)
    return at * side + (min(max(course.rest * side, least), most) - course.rest * side)


@bounded_cache(256)
def _fitted(
    _owner: TextOverlays,
    setting: Setting,
    em: float,
    line_height: float,
    courses: tuple[_Course, ...],
    frame: tuple[int, int],
) -> tuple[Layout, float, list[list[float]]]:
    """The layout, its font size, and on each axis the range of anchors, in pixels, that crop nothing."""
    layout, size = lay_out(*setting), np.array(frame, float)
    bounded = np.array([course.rest is not None for course in courses])
    rest = np.array([course.rest or 0.0 for course in courses])
    ink = layout.ink(line_height) * (em * layout.scale)
    cropped = bounded & ((ink[0] + rest * size < 0) | (ink[1] + rest * size > size))
    margin = MARGIN * min(frame) * cropped.any()
    room = np.where(bounded, size - 2 * margin, np.inf)
    if cropped.any():
        width = (
            _room_beside(rest[0], SHARE_BEFORE[setting.align], frame[0], margin) if cropped[0] else room[0]
        )
        lines = max(room[1] / em - _LINE_INK, 0) / max(abs(line_height), EPSILON) + 1
        bounds = setting.bounds._replace(
            width=min(setting.bounds.width, float(width) / em), height=float(lines)
        )
        layout = lay_out(*setting._replace(bounds=bounds))
        ink = layout.ink(line_height) * (em * layout.scale)
    shrink = min(float((room / np.maximum(ink[1] - ink[0], EPSILON)).min()), 1.0)
    limits = np.column_stack([margin - ink[0] * shrink, size - margin - ink[1] * shrink])
    return layout, em * layout.scale * shrink, limits.tolist()


def _room_beside(anchor: float, before: float, width: int, margin: float) -> float:
    """The pixels for a line that has the share `before` of its width left of the anchor."""
    sides = ((anchor * width - margin, before), ((1 - anchor) * width - margin, 1 - before))
    room = min(pixels / share for pixels, share in sides if share)
    return min(max(room, LEAST_ROOM * width), width - 2 * margin)


@bounded_cache(64, 64 * MEGABYTE, lambda overlays: sum(each.pixels.nbytes for each in overlays))
def _drawn(
    _owner: TextOverlays,
    fonts: FontStack,
    layout: Layout,
    line_height: float,
    em: float,
    anchor: tuple[float, ...],
    color: tuple[float, ...],
    frame: tuple[int, int],
) -> list[Overlay]:
    return glyph_images.overlays(
        fonts, layout.glyphs, layout.origins(line_height) * em + anchor, em, color, frame
    )
