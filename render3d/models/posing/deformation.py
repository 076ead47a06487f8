"""Morph targets and skins, applied to whole mesh sets."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from render3d.geometry.mesh import MeshSet
from render3d.geometry.transforms import IDENTITY, compose, cross, dot, normalized, transform_directions
from render3d.models.checks import clamped
from render3d.models.content import MorphTarget, Placement
from render3d.numeric.arrays import Floats


def morphed(meshes: MeshSet, morphs: Sequence[tuple[int, Sequence[MorphTarget]]], state: Floats) -> MeshSet:
    """Meshes with morph targets applied. `morphs` has each part's first weight in `state`, and targets."""
    changed: dict[str, Floats] = {}
    for start, (first_weight, targets) in zip(meshes.vertex_starts, morphs, strict=False):
        weights = state[first_weight : first_weight + len(targets)]
        for active in np.flatnonzero(weights).tolist():
            for name, offsets in targets[active].offsets.items():
                if name not in changed:
                    changed[name] = getattr(meshes, name).astype(np.float64)
                changed[name][: len(offsets), start : start + offsets.shape[1]] += offsets * weights[active]
    if "positions" in changed:
        meshes = replace(meshes, positions=clamped(changed["positions"]))
    if "normals" in changed:
        meshes = replace(meshes, normals=_packed_normals(changed["normals"].T))
    if "tangents" in changed:
        meshes = replace(meshes, tangents=_packed_tangents(changed["tangents"][:3].T, changed["tangents"][3]))
    if "uvs" in changed:
        meshes = replace(meshes, uvs=clamped(changed["uvs"]).astype(np.float32))
    if "colors" in changed:
        meshes = replace(meshes, colors=np.clip(changed["colors"], 0, 1).astype(np.float32))
    return meshes


def _packed_normals(normals: Floats) -> Floats:
    return np.ascontiguousarray(normalized(normals).T, np.float32)


def _packed_tangents(directions: Floats, signs: Floats) -> Floats:
    return np.vstack([_packed_normals(directions), signs], dtype=np.float32)


class Skinning:
    """Linear blend skinning, with the joints of all the skins in one list."""

    def __init__(self, placements: Sequence[Placement], meshes: MeshSet) -> None:
        skins = list(dict.fromkeys(placement.skin for placement in placements if placement.skin))
        offsets = dict(zip(skins, np.cumsum([0, *(len(skin.joints) for skin in skins)]), strict=False))
        self._nodes = np.concatenate([skin.joints for skin in skins])
        self._inverse_binds = np.concatenate([skin.inverse_binds for skin in skins])
        width = max(p.shape.joints.shape[1] for p in placements if p.shape.joints is not None)
        joints = np.zeros((width, meshes.positions.shape[1]), np.intp)
        weights = np.zeros(joints.shape)
        for start, placement in zip(meshes.vertex_starts, placements, strict=False):
            shape = placement.shape
            assert placement.skin and shape.joints is not None and shape.joint_weights is not None
            place = np.s_[: shape.joints.shape[1], start : start + len(shape.joints)]
            joints[place] = shape.joints.T + offsets[placement.skin]
            weights[place] = shape.joint_weights.T
        self._influences = [pair for pair in zip(joints, weights, strict=True) if pair[1].any()]
        starts = meshes.vertex_starts[:-1]
        self._leading_joints = joints[weights[:, starts].argmax(axis=0), starts]

    def apply(self, meshes: MeshSet, world: Floats) -> tuple[MeshSet, Floats]:
        """The skinned meshes, and a matrix for each part. The skinned node's own transform is ignored."""
        joint_matrices = clamped(compose(world[self._nodes], self._inverse_binds))
        entries = np.ascontiguousarray(joint_matrices.reshape(-1, 12).T)
        blended = np.zeros((12, meshes.positions.shape[1]))
        for joints, weights in self._influences:
            share = entries.take(joints, axis=1)
            share *= weights
            blended += share
        matrices = blended.reshape(3, 4, -1).transpose(2, 0, 1)
        # A part that its joints mirror is flipped back here and again by its matrix, and so keeps its front.
        x, y, z = joint_matrices[self._leading_joints, :, :3].swapaxes(0, 1)
        sides = np.where(dot(cross(x, y), z) < 0, -1.0, 1.0)
        if sides.min() < 0:
            blended[:4] *= np.repeat(sides, np.diff(meshes.vertex_starts))
        positions = clamped(transform_directions(matrices, meshes.positions.T).T + blended[3::4])
        normals = meshes.normals
        if normals is not None:
            normals = _packed_normals(transform_directions(matrices, normals.T))
        tangents = meshes.tangents
        if tangents is not None:
            tangents = _packed_tangents(transform_directions(matrices, tangents[:3].T), tangents[3])
        flips = np.tile(IDENTITY, (len(sides), 1, 1))
        flips[:, 0, 0] = sides
        positions = np.ascontiguousarray(positions)
        return replace(meshes, positions=positions, normals=normals, tangents=tangents), flips
