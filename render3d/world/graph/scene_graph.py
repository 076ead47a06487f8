"""All the objects of a scene: built, then placed and drawn for any frame."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import TypeVar

import numpy as np

from render3d.numeric.arrays import Floats, Ints
from render3d.primitives import Primitives
from render3d.snapshot import Camera, Overlay
from render3d.world.context import Context
from render3d.world.emitter import Emitter, Hints, SceneState
from render3d.world.graph.hierarchy import Hierarchy
from render3d.world.objects.registry import build_emitter, node_batches
from render3d.world.shutter import Shutter, values_at

T = TypeVar("T", bound=Primitives | Overlay)


@dataclass
class _EmitterEntry:
    emitter: Emitter
    state_rows: Ints
    slots: list[Ints]  # all that the emitter bound
    changes: bool = True
    drawn: list[Primitives | Overlay] | None = None  # kept, if it is the same in every frame


class SceneGraph:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.hierarchy = Hierarchy(context)
        context.types = frozenset(node.type for node in self.hierarchy.nodes) - {"group"}
        self._entries = []
        for numbers in node_batches(self.hierarchy.nodes):
            node_set, first = self.hierarchy.node_set(numbers), len(context.bound)
            self._entries.append(
                _EmitterEntry(build_emitter(node_set, context), node_set.state_rows, context.bound[first:])
            )
        self.emitters = [entry.emitter for entry in self._entries]
        self.copies = len(self.hierarchy)

    def hints(self) -> Hints:
        """For each thing that emitters may suggest, the first suggestion."""
        offers = [vars(emitter.hints()) for emitter in self.emitters]
        names = [field.name for field in fields(Hints)]
        return Hints(
            **{name: each[name] for each in reversed(offers) for name in names if each[name] is not None}
        )

    def prepare(self) -> None:
        """Work out what never changes. Call it once everything is bound and no problem has been found."""
        context = self.context
        for entry in self._entries:
            entry.emitter.prepare()
            timed = entry.emitter.reads_time and context.frame_count > 1
            moves = bool(self.hierarchy.moving[entry.state_rows].any())
            entry.changes = timed or moves or context.varies(*entry.slots)
        self.changes = any(entry.changes for entry in self._entries)
        self._start = self._evaluate(0.0)

    def state(self, frame: int) -> SceneState:
        return self.state_at(self.context.time_of(frame))

    def state_at(
        self, time: float, shutter: Shutter | None = None, poses: Mapping[str, Floats] | None = None
    ) -> SceneState:
        if poses:
            values = (
                values_at(self.context.timeline, time, shutter) if time or shutter else self._start.values
            )
            matrices, visible, moved = self.hierarchy.posed(values, poses)
            return SceneState(time, values, matrices, visible, shutter, moved)
        return self._evaluate(time, shutter) if time or shutter else self._start

    def _evaluate(self, time: float, shutter: Shutter | None = None) -> SceneState:
        values = values_at(self.context.timeline, time, shutter)
        return SceneState(time, values, *self.hierarchy.at(values), shutter)

    @cached_property
    def changing_orders(self) -> Ints:
        """The `order` of each object that ever moves or changes."""
        changing, varies = self.hierarchy.moving.copy(), self.context.timeline.varies
        for entry in self._entries:
            changing[entry.state_rows] |= entry.emitter.reads_time
            for slots in entry.slots:
                has_rows = len(slots) == len(entry.state_rows)
                changing[entry.state_rows] |= varies(slots).any(axis=1 if has_rows else None)
        state_rows = np.concatenate([np.zeros(0, np.intp), *(entry.state_rows for entry in self._entries)])
        orders: Ints = self.hierarchy.order[state_rows[changing[state_rows]]]
        return orders

    def draw(self, state: SceneState, camera: Camera) -> Iterator[Primitives | Overlay]:
        for entry in self._entries:
            posed = state.posed is not None and state.posed[entry.state_rows].any()
            reads_camera = entry.emitter.reads_camera and not (state.traced and entry.emitter.only_culls)
            is_fixed = not (posed or entry.changes or reads_camera)
            drawn = entry.drawn if is_fixed else None
            if drawn is None:
                drawn = _not_empty(entry.emitter.draw(state, camera))
                if is_fixed:
                    entry.drawn = drawn
            yield from drawn

    @cached_property
    def fixed_extent(self) -> list[Primitives]:
        return self._extent(self._start, changing=False)

    def changing_extent(self, state: SceneState) -> list[Primitives]:
        return self._extent(state, changing=True)

    def _extent(self, state: SceneState, changing: bool) -> list[Primitives]:
        emitters = [entry.emitter for entry in self._entries if entry.changes == changing]
        return _not_empty(batch for emitter in emitters for batch in emitter.extent(state))


def _not_empty(items: Iterable[T]) -> list[T]:
    return [item for item in items if isinstance(item, Overlay) or len(item.order)]
