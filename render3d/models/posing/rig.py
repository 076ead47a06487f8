"""A hierarchy of nodes, posed all at once.

Everything that a clip can change is one flat array, the state: ten numbers a node (translation, rotation as
a quaternion x, y, z, w, and scale), then the weights of morph targets, and last a switch for each node that
may be hidden, which is 0 while it is.
"""

from collections.abc import Sequence

import numpy as np

from render3d.frozen import frozen
from render3d.geometry.transforms import IDENTITY, compose
from render3d.models.checks import ModelError, clamped
from render3d.numeric.arrays import Bools, Floats, Ints

REST_NODE: tuple[float, ...] = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0)
NODE_FIELDS: dict[str, slice] = {"translation": slice(0, 3), "rotation": slice(3, 7), "scale": slice(7, 10)}


@frozen(eq=False)
class Rig:
    """A model's node hierarchy and its rest pose. World matrices are found by pointer jumping."""

    # Round k joins each listed node to its ancestor 2**k levels up, so depth costs only its logarithm.
    rounds: list[tuple[Ints, Ints]]
    node_count: int
    rest: Floats  # the state when no clip plays
    fixed_nodes: Ints  # those that have a matrix instead
    fixed_matrices: Floats
    switched_nodes: Ints

    @staticmethod
    def build(
        parents: Ints, rest: Floats, matrices: dict[int, Floats], switched: Sequence[int] = ()
    ) -> "Rig":
        """`parents` has -1 for a root."""
        rounds: list[tuple[Ints, Ints]] = []
        ancestors = parents.copy()
        while len(nodes := np.flatnonzero(ancestors >= 0)):
            if len(rounds) > len(parents).bit_length():
                raise ModelError(f"nodes[{ancestors[nodes[0]]}] is its own ancestor: the nodes form a cycle")
            rounds.append((nodes, ancestors[nodes]))
            ancestors[nodes] = ancestors[ancestors[nodes]]
        fixed = np.array(list(matrices.values())).reshape(-1, 3, 4)
        return Rig(
            rounds, len(parents), rest, np.array(list(matrices), np.intp), fixed, np.array(switched, np.intp)
        )

    @staticmethod
    def single_node() -> "Rig":
        return Rig.build(np.array([-1]), np.array(REST_NODE), {0: IDENTITY})

    def world_matrices(self, state: Floats) -> Floats:
        matrices = node_matrices(state[: self.node_count * len(REST_NODE)].reshape(self.node_count, -1))
        matrices[self.fixed_nodes] = self.fixed_matrices
        for nodes, ancestors in self.rounds:
            matrices[nodes] = clamped(compose(matrices[ancestors], matrices[nodes]))
        return matrices

    def visible_nodes(self, state: Floats) -> Bools:
        """Those that are switched on, with all their ancestors."""
        visible = np.ones(self.node_count, bool)
        if count := len(self.switched_nodes):
            visible[self.switched_nodes] = state[len(self.rest) - count : len(self.rest)] != 0
            for nodes, ancestors in self.rounds:
                visible[nodes] &= visible[ancestors]
        return visible


def unit_quaternions(quaternions: Floats) -> Floats:
    """Rows of unit length. A zero row stays zero, which `node_matrices` takes as no turn."""
    lengths = np.sqrt(quaternion_dot(quaternions, quaternions))
    return quaternions / np.where(lengths > 0, lengths, 1)[:, None]


def quaternion_dot(a: Floats, b: Floats) -> Floats:
    x, y, z, w = (a * b).T
    total: Floats = x + y + z + w
    return total


def node_matrices(nodes: Floats) -> Floats:
    """Transforms (n, 3, 4) from rows of translation, rotation and scale."""
    x, y, z, w = unit_quaternions(nodes[:, NODE_FIELDS["rotation"]]).T
    turn = np.array(
        [
            [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
            [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
            [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
        ]
    )
    matrices = np.empty((len(nodes), 3, 4))
    matrices[..., :3] = turn.transpose(2, 0, 1) * nodes[:, None, NODE_FIELDS["scale"]]
    matrices[..., 3] = nodes[:, NODE_FIELDS["translation"]]
    return matrices
