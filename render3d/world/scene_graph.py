"""All the objects of a scene: built, then placed and drawn for any frame."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from typing import TypeVar

from render3d.numeric.arrays import Ints
from render3d.primitives import Primitives
from render3d.snapshot import Camera, Overlay
from render3d.world.context import Context
from render3d.world.emitter import Actor, Hints, Moment
from render3d.world.hierarchy import Hierarchy
from render3d.world.objects.registry import build_actor, troupes

T = TypeVar("T", bound=Primitives | Overlay)


@dataclass
class _Role:
    actor: Actor
    places: Ints
    slots: list[Ints]  # all that the actor bound
    changes: bool = True
    drawn: list[Primitives | Overlay] | None = None  # kept, if it is the same in every frame


class Stage:
    def __init__(self, context: Context) -> None:
        self.context = context
        self._hierarchy = Hierarchy(context)
        context.types = frozenset(node.type for node in self._hierarchy.nodes) - {"group"}
        self._roles = []
        for numbers in troupes(self._hierarchy.nodes):
            cast, first = self._hierarchy.cast(numbers), len(context.bound)
            self._roles.append(_Role(build_actor(cast, context), cast.places, context.bound[first:]))
        self.actors = [role.actor for role in self._roles]
        self.copies = len(self._hierarchy)

    def hints(self) -> Hints:
        """For each thing that actors may suggest, the first suggestion."""
        offers = [vars(actor.hints()) for actor in self.actors]
        names = [field.name for field in fields(Hints)]
        return Hints(
            **{name: each[name] for each in reversed(offers) for name in names if each[name] is not None}
        )

    def prepare(self) -> None:
        """Work out what never changes. Call it once everything is bound and no problem has been found."""
        context = self.context
        for role in self._roles:
            role.actor.prepare()
            timed = role.actor.reads_time and context.frame_count > 1
            moves = bool(self._hierarchy.moving[role.places].any())
            role.changes = timed or moves or context.varies(*role.slots)
        self.changes = any(role.changes for role in self._roles)
        self._start = self._moment(0)

    def moment(self, frame: int) -> Moment:
        return self._moment(frame) if frame else self._start

    def _moment(self, frame: int) -> Moment:
        time = self.context.time_of(frame)
        values = self.context.timeline.at(time)
        return Moment(time, values, *self._hierarchy.at(values))

    def draw(self, moment: Moment, camera: Camera) -> Iterator[Primitives | Overlay]:
        for role in self._roles:
            drawn = role.drawn
            if drawn is None:
                drawn = _not_empty(role.actor.draw(moment, camera))
                if not role.changes and not role.actor.reads_camera:
                    role.drawn = drawn
            yield from drawn

    @cached_property
    def fixed_extent(self) -> list[Primitives]:
        return self._extent(self._start, changing=False)

    def changing_extent(self, moment: Moment) -> list[Primitives]:
        return self._extent(moment, changing=True)

    def _extent(self, moment: Moment, changing: bool) -> list[Primitives]:
        actors = [role.actor for role in self._roles if role.changes == changing]
        return _not_empty(batch for actor in actors for batch in actor.extent(moment))


def _not_empty(items: Iterable[T]) -> list[T]:
    return [item for item in items if isinstance(item, Overlay) or len(item.order)]
