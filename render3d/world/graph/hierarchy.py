"""The transform hierarchy: where each copy of each object is, whether it shows, and how far it has faded."""

from collections.abc import Mapping
from functools import cached_property
from itertools import pairwise, starmap
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from render3d.geometry.transforms import compose, placement
from render3d.limits import MAX_PLACEMENT
from render3d.numeric.arrays import Bools, Floats, Ints, joined_ranges
from render3d.scene.schema.objects.basic import ObjectNode
from render3d.scene.schema.values import Value
from render3d.snapshot import Fades
from render3d.world.context import Context
from render3d.world.graph.tree import ObjectTree

_ROWS_AT_ONCE = 1 << 14  # in the first update, so that its arrays stay in the CPU's cache


class _Update(NamedTuple):
    """Rows whose world matrices are computed together, with parents before their children."""

    rows: Ints
    slots: Ints  # (10 or 11, rows): position, rotation, scale, visibility and, if any group has one, opacity
    levels: list[slice]  # of `rows`
    linear: Ints | None  # (3, 3, rows): if any object has a `matrix`, the slots of all but its last column

    def local(self, values: Floats, chosen: Ints | slice = slice(None)) -> Floats:
        """The chosen rows' own transforms, as (3, 4, n)."""
        numbers = values[self.slots[:9, chosen]]
        own = placement(numbers[0:3].T, numbers[3:6].T, numbers[6:9].T)
        if self.linear is not None:  # one of the two is the identity
            linear = np.zeros((3, 4, len(own)))
            linear[:, :3] = values[self.linear[..., chosen]]
            own = compose(own, linear.transpose(2, 0, 1))
        return own.transpose(1, 2, 0)


class Hierarchy(ObjectTree):
    """World matrices and visibility, computed a level at a time. Rows that never move are cached."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        widths = {"position": 3, "rotation": 3, "scale": 3, "visible": 1}
        written = {name: list(map(attrgetter(name), self.nodes)) for name in widths}
        self._linear = self._bind_matrices(written["position"])
        self._slots = [
            context.bind_each(written[name], width, self._copies) for name, width in widths.items()
        ]
        if self._fading:
            opacities = [self._fading[n][0] if n in self._fading else 1.0 for n in range(len(self.nodes))]
            self._slots.append(context.bind_each(opacities, 1, self._copies))
            context.timeline.held.append(self._slots[-1])  # a blurred frame fades as a whole

    def posed(self, values: Floats, poses: Mapping[str, Floats]) -> tuple[Floats, Bools, Bools]:
        """`at`, with the own transforms (3, 4) of named objects replaced, and the rows that this moves."""
        matrices, visible = self.at(values)
        given = [(self.named_rows[name], pose) for name, pose in poses.items() if name in self.named_rows]
        named = np.zeros(len(self), bool)
        for rows, _ in given:
            named[rows] = True
        if not given:
            return matrices, visible, named
        moved = self._with_descendants(named.copy())
        some, own = self._update(np.flatnonzero(moved)), np.empty((3, 4, len(self)))
        for rows, pose in given:
            own[..., rows] = pose[..., None]
        if len(carried := np.flatnonzero(~named[some.rows])):
            own[..., some.rows[carried]] = some.local(values, carried)
        entries, visible = matrices.transpose(1, 2, 0).copy(), visible.copy()
        self._place(some, own.take(some.rows, axis=2), values, entries, visible)
        return entries.transpose(2, 0, 1), visible, moved

    @cached_property
    def moving(self) -> Bools:
        """For each row, whether its transform or visibility changes. Ask only once everything is bound."""
        varies = np.hstack(list(map(self._context.timeline.varies, self._slots + self._linear)))
        return self._with_descendants(np.logical_or.reduce(varies, axis=1) & (self._context.frame_count > 1))

    def _bind_matrices(self, positions: list[Value]) -> list[Ints]:
        """The slots of each row of the objects' `matrix`, if any has one. Last columns go to `positions`."""
        matrices = list(map(attrgetter("matrix"), self.nodes))
        if not any(matrices):
            return []
        for number, (node, matrix) in enumerate(zip(self.nodes, matrices, strict=True)):
            if matrix is not None:
                positions[number] = tuple(row[3] for row in matrix[:3])
                for name in ("position", "rotation", "scale"):
                    if getattr(node, name) != getattr(ObjectNode, name):
                        self._context.problem(node, name, 'cannot be given with "matrix"; remove one of them')
        return [
            self._context.bind_each([each[row][:3] if each else unit for each in matrices], 3, self._copies)
            for row, unit in enumerate(((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)))
        ]

    def at(self, values: Floats) -> tuple[Floats, Bools]:
        """Every row's world matrix and visibility."""
        entries, visible = self._at_start
        if self._anything_moves:
            changing, local, turning = self._changing
            entries, visible, local = entries.copy(), visible.copy(), local.copy()
            local[:, 3] = values[changing.slots[:3]]
            if len(turning):
                local[:, :, turning] = changing.local(values, turning)
            self._place(changing, local, values, entries, visible)
        return entries.transpose(2, 0, 1), visible

    @property
    def can_fade(self) -> bool:
        return bool(self._fading)

    def fades(self, values: Floats, visible: Bools) -> Fades | None:
        """The visible groups that are partly see-through, if there are any."""
        if not self._fading:
            return None
        rows, sizes, family = self._fading_rows
        opacity = values[self._slots[-1][rows, 0]]
        if not len(some := np.flatnonzero(visible[rows] & (opacity < 1) & (sizes > 0))):
            return None
        first = self.order[rows[some]]
        return Fades(first, first + sizes[some], opacity[some], family[some])

    @cached_property
    def _fading_rows(self) -> tuple[Ints, Ints, Ints]:
        """Their rows, outer ones first, how many orders each holds, and a number for each written group."""
        numbers = list(self._fading)
        families: dict[ObjectNode, int] = {}
        family = [families.setdefault(written, len(families)) for _, written in self._fading.values()]
        counts, sizes = self._counts[numbers], [self._orders_per_copy[number] for number in numbers]
        return (
            joined_ranges(self._starts[numbers], counts),
            np.repeat(sizes, counts),
            np.repeat(family, counts),
        )

    @cached_property
    def _anything_moves(self) -> bool:
        return bool(self.moving.any())

    @cached_property
    def _changing(self) -> tuple[_Update, Floats, Ints]:
        """The moving rows, their own transforms at the start, and those whose rotation or scale changes."""
        timeline, changing = self._context.timeline, self._update(np.flatnonzero(self.moving))
        slots = np.vstack([changing.slots[3:9], *(() if changing.linear is None else changing.linear)])
        turning = np.flatnonzero(timeline.varies(slots).any(axis=0))
        return changing, changing.local(timeline.at(0)), turning

    @cached_property
    def _at_start(self) -> tuple[Floats, Bools]:
        entries, visible = np.zeros((3, 4, len(self))), np.zeros(len(self), bool)
        values = self._context.timeline.at(0)
        lost: set[int] = set()
        for level in (self._top, *self._nested_levels):
            for start in range(0, len(level), _ROWS_AT_ONCE):
                some = self._update(level[start : start + _ROWS_AT_ONCE])
                rows = self._place(some, some.local(values), values, entries, visible)
                lost.update(self._owner[rows].tolist())
        for number in sorted(lost):
            message = f"its groups multiply its scale or position past the limit of {MAX_PLACEMENT:g}"
            self._context.problem(self.nodes[number], (), message)
        return entries, visible

    def _place(
        self, some: _Update, local: Floats, values: Floats, entries: Floats, visible: Bools
    ) -> list[int]:
        """Compute the world matrices of some rows. Those that pass the limit are hidden, and returned."""
        own, switched_on = local.transpose(2, 0, 1), np.logical_and.reduce(values[some.slots[9:]] > 0, axis=0)
        lost: list[int] = []
        for level in some.levels:
            rows, world, shown = some.rows[level], own[level], switched_on[level]
            if self._depth[rows[0]]:
                parents = self._parent[rows]
                world = compose(entries.take(parents, axis=2).transpose(2, 0, 1), world)
                shown &= visible[parents]
                if max(world.max(), -world.min()) > MAX_PLACEMENT:
                    beyond = np.abs(world).max(axis=(1, 2)) > MAX_PLACEMENT
                    world[beyond], shown[beyond] = 0, False
                    lost += rows[beyond].tolist()
            where = slice(rows[0], rows[-1] + 1) if rows[-1] - rows[0] + 1 == len(rows) else rows
            entries[:, :, where], visible[where] = world.transpose(1, 2, 0), shown
        return lost

    def _update(self, rows: Ints) -> _Update:
        levels = self._levels(rows)
        rows, ends = np.concatenate(levels), np.cumsum([0, *map(len, levels)]).tolist()
        slots = np.vstack([each.take(rows, axis=0).T for each in self._slots])
        linear = np.array([each[rows].T for each in self._linear]) if self._linear else None
        return _Update(rows, np.ascontiguousarray(slots), list(starmap(slice, pairwise(ends))), linear)
