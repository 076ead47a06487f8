"""The transform hierarchy: the tree of objects, flattened to a row for each copy."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import pairwise, starmap
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from render3d.geometry.transforms import compose, placement
from render3d.limits import MAX_PLACEMENT
from render3d.numeric.arrays import Bools, Floats, Ints, joined_ranges
from render3d.scene.copies import SINGLE, Copies
from render3d.scene.schema.objects import GroupNode, ObjectNode
from render3d.scene.schema.values import Number, Value
from render3d.snapshot import Fades
from render3d.world.context import Context
from render3d.world.materials.style import Style, inherit_style
from render3d.world.node_set import NodeSet
from render3d.world.variants import shares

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


class Hierarchy:
    """World matrices and visibility, computed a level at a time. Rows that never move are cached."""

    def __init__(self, context: Context) -> None:
        self._context = context
        # One item a node, in the scene's order. An object for each would burden the garbage collector.
        self.nodes: list[ObjectNode] = []
        self._copies: list[Copies] = []
        self._styles: list[Style] = []
        self._orders_per_copy: list[int] = []
        # Four numbers a node: its parent or -1, its depth, its copies in each copy of its parent, and the
        # order of its first copy, counted from its parent's.
        self._links: list[int] = []
        self._chosen: dict[int, Ints] = {}  # see `Share.chosen`
        self._fading: dict[int, tuple[Number, ObjectNode]] = {}  # a group's opacity, and the group as written
        self._walk(context.root.objects, -1, 0, SINGLE, {})

        self._counts = np.array([len(copies.i) for copies in self._copies], np.intp)
        self._starts = np.cumsum(self._counts) - self._counts
        self._owner = np.repeat(np.arange(len(self.nodes)), self._counts)
        table = np.array(self._links, np.int32)
        parent, self._depth, repeats, first_order = table.reshape(-1, 4).T.repeat(self._counts, axis=1)
        copy = np.arange(len(self._owner)) - self._starts[self._owner]
        for number, chosen in self._chosen.items():
            copy[self._starts[number] :][: len(chosen)] = chosen
        parent_copy, own_copy = np.divmod(copy, repeats)
        self._parent = self._starts[parent] + parent_copy  # a row; meaningless at depth 0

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
        self._top, *self._nested_levels = self._levels(np.arange(len(self)))
        self.order = first_order + own_copy * np.array(self._orders_per_copy, np.intp)[self._owner]
        for rows in self._nested_levels:
            self.order[rows] += self.order[self._parent[rows]]

    def __len__(self) -> int:
        return len(self._owner)

    def node_set(self, numbers: Sequence[int]) -> NodeSet[ObjectNode]:
        """The NodeSet of some of `nodes`."""
        counts = self._counts[numbers]
        rows = joined_ranges(self._starts[numbers], counts)
        nodes, copies = [self.nodes[n] for n in numbers], [self._copies[n] for n in numbers]
        styles = [self._styles[n] for n in numbers]
        return NodeSet(self._context, nodes, copies, styles, counts, self.order[rows], rows)

    def find(self, name: str) -> tuple[int, range] | None:
        """The row of the first copy of the object with this name, and the orders of all that it holds."""
        for number, node in enumerate(self.nodes):
            if node.name == name:
                row = int(self._starts[number])
                return row, range(self.order[row], self.order[row] + self._orders_per_copy[number])
        return None

    def lineage(self, order: int) -> list[ObjectNode]:
        """The object that is drawn at this place in the order, and then the groups around it, outward."""
        rows = np.flatnonzero(self.order == order).tolist()  # a group shares its first child's order
        rows = [row for row in rows if not isinstance(self.nodes[self._owner[row]], GroupNode)][:1]
        while rows and self._depth[rows[-1]]:
            rows.append(self._parent[rows[-1]])
        return [self.nodes[self._owner[row]] for row in rows]

    @cached_property
    def named_rows(self) -> dict[str, Ints]:
        """The rows of all copies of all objects of each name."""
        numbers: dict[str, list[int]] = {}
        for number, node in enumerate(self.nodes):
            if node.name is not None:
                numbers.setdefault(node.name, []).append(number)
        return {name: joined_ranges(self._starts[some], self._counts[some]) for name, some in numbers.items()}

    @cached_property
    def labels(self) -> tuple[Ints, tuple[str, ...]]:
        """0 and then the id of each order, and the name of each id.

        An object shares the id of the nearest named group around it, unless it has a name itself.
        """
        named = np.array([node.name is not None for node in self.nodes], bool)[self._owner]
        drawn = np.array([not isinstance(node, GroupNode) for node in self.nodes], bool)[self._owner]
        holder = np.arange(len(self))
        for rows in self._nested_levels:
            outer = holder[self._parent[rows]]
            holder[rows] = np.where(named[outer] & ~named[rows], outer, rows)
        rows = np.flatnonzero(drawn)[np.argsort(self.order[drawn])]
        numbers = {row: number for number, row in enumerate(dict.fromkeys(holder[rows].tolist()), start=1)}
        ids = np.zeros(self.order.max(initial=0) + 2, np.int32)
        ids[self.order[rows] + 1] = [numbers[row] for row in holder[rows].tolist()]
        return ids, ("", *(self.nodes[number].name or "" for number in self._owner[list(numbers)].tolist()))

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

    def _with_descendants(self, chosen: Bools) -> Bools:
        """In place."""
        for rows in self._nested_levels:
            chosen[rows] |= chosen[self._parent[rows]]
        return chosen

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

    def _levels(self, rows: Ints) -> list[Ints]:
        """The rows of each depth, from the top."""
        rows = rows[np.argsort(self._depth[rows], kind="stable")]
        return np.split(rows, np.flatnonzero(np.diff(self._depth[rows])) + 1)

    def _walk(self, nodes: Sequence[ObjectNode], parent: int, depth: int, outer: Copies, style: Style) -> int:
        """Add siblings and all below them. Returns how many places in the order they take."""
        taken = 0
        for node in nodes:
            if node.variants is None and not isinstance(node, GroupNode):
                self._add(node, outer, style, (parent, depth, 1, taken))
                taken += 1
                continue
            numbers, most_repeats, orders = [], 0, 0
            for each, copies, inherited, repeats, chosen in shares(node, outer, style):
                numbers.append(number := len(self.nodes))
                self._add(each, copies, inherited, (parent, depth, repeats, taken))
                if chosen is not None:
                    self._chosen[number] = chosen
                below = 1
                if isinstance(each, GroupNode):
                    self._note_group(each, number, node)
                    below = self._walk(each.children, number, depth + 1, copies, self._styles[number])
                most_repeats, orders = max(most_repeats, repeats), max(orders, below)
            for number in numbers:
                self._orders_per_copy[number] = orders
            taken += most_repeats * orders
        return taken

    def _add(self, node: ObjectNode, copies: Copies, inherited: Style, links: tuple[int, ...]) -> None:
        self.nodes.append(node)
        self._copies.append(copies)
        self._styles.append(inherit_style(inherited, node.material, copies))
        self._links += links
        self._orders_per_copy.append(1)

    def _note_group(self, group: GroupNode, number: int, written: ObjectNode) -> None:
        if group.opacity is not None:
            self._fading[number] = group.opacity, written
        if group.table is not None and group.table.path is not None:
            self._context.assets.record(group.table.path)
