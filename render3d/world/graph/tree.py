"""The tree of objects, flattened to a row for each copy."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from render3d.numeric.arrays import Bools, Ints, joined_ranges
from render3d.scene.copies import SINGLE, Copies
from render3d.scene.schema.objects.basic import GroupNode, ObjectNode
from render3d.scene.schema.values import Number
from render3d.world.context import Context
from render3d.world.graph.variants import shares
from render3d.world.materials.style import Style, inherit_style
from render3d.world.node_set import NodeSet


class ObjectTree:
    """Each row's node, parent, name and place in the order of drawing."""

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

    def _with_descendants(self, chosen: Bools) -> Bools:
        """In place."""
        for rows in self._nested_levels:
            chosen[rows] |= chosen[self._parent[rows]]
        return chosen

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
