"""Placed shapes, packed so that a pose costs a few array operations however many nodes there are."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from render3d.geometry.mesh import MeshSet
from render3d.geometry.transforms import IDENTITY, compose, transform_points
from render3d.image.color import to_srgb
from render3d.models.checks import clamped
from render3d.models.content import Placement
from render3d.models.posing.deformation import Skinning, morphed
from render3d.numeric.arrays import Bools, Floats, joined_ranges
from render3d.primitives import Discs, Instances, Lines, Primitives

LINE_WIDTH = 1.5  # pixels
POINT_RADIUS = 1.5


def pack_batches(placements: Sequence[Placement]) -> list["PartBatch"]:
    kinds = defaultdict(list)
    for placement in placements:
        shape = placement.shape
        kinds[shape.mesh.faces.shape[1], bool(shape.targets), placement.skin is not None].append(placement)
    return [PartBatch(group) for group in kinds.values()]


class PartBatch:
    """Placements with the same number of corners a face, that deform in the same way or not at all."""

    def __init__(self, placements: Sequence[Placement]) -> None:
        first = placements[0]
        # Rigid copies of a shape share one part, but each deformed one needs its own.
        if first.shape.targets or first.skin:
            shapes, parts = [placement.shape for placement in placements], list(range(len(placements)))
        else:
            numbers = {shape: n for n, shape in enumerate(dict.fromkeys(p.shape for p in placements))}
            shapes, parts = list(numbers), [numbers[placement.shape] for placement in placements]
        materials = {m: n for n, m in enumerate(dict.fromkeys(shape.surface.material for shape in shapes))}
        meshes = MeshSet.pack([shape.mesh for shape in shapes])
        self._morphs = [(p.first_weight, p.shape.targets) for p in placements if p.shape.targets]
        self._skinning = Skinning(placements, meshes) if first.skin else None
        copies = [IDENTITY[None] if p.copies is None else p.copies for p in placements]
        counts = [len(matrices) for matrices in copies]
        self._nodes = np.repeat([placement.node for placement in placements], counts)
        self._has_copies = any(placement.copies is not None for placement in placements)
        part = np.repeat(parts, counts)
        surfaces = {each: n for n, each in enumerate(dict.fromkeys(shape.surface for shape in shapes))}
        self.surfaces = list(surfaces)
        self.surface = np.array([surfaces[shape.surface] for shape in shapes])[part]  # of each instance
        self.unposed = Instances(
            meshes,
            tuple(materials),
            part,
            np.array([materials[shape.surface.material] for shape in shapes])[part],
            np.concatenate(copies),
            np.array([shape.surface.color for shape in shapes], np.float64)[part],
            np.arange(len(part)),
        )

    def pose(self, state: Floats, world: Floats, visible_nodes: Bools) -> Instances:
        """The visible instances. Their `order` is their place in `unposed`."""
        meshes, matrix = self.unposed.meshes, world[self._nodes]
        if self._morphs:
            meshes = morphed(meshes, self._morphs, state)
        if self._skinning:
            meshes, matrix = self._skinning.apply(meshes, world)
        elif self._has_copies:
            matrix = clamped(compose(matrix, self.unposed.matrix))
        posed = replace(self.unposed, meshes=meshes, matrix=matrix)
        if (shown := visible_nodes[self._nodes]).all():
            return posed
        arrays = ("part", "material", "matrix", "color", "order")
        return replace(posed, **{name: getattr(posed, name)[shown] for name in arrays})


def as_primitives(instances: Instances) -> Primitives:
    """Triangles as they are; faces of two corners as lines, and of one as discs."""
    meshes, part = instances.meshes, instances.part
    if meshes.faces.shape[1] == 3:
        return instances
    counts = np.diff(meshes.face_starts)[part]
    owner = np.repeat(np.arange(len(part)), counts)
    faces = meshes.faces[joined_ranges(meshes.face_starts[part], counts)]
    ends = faces.T + meshes.vertex_starts[part][owner]
    matrix = instances.matrix if len(part) == 1 else instances.matrix[owner]
    places = [transform_points(matrix, meshes.positions.take(end, axis=1).T) for end in ends]
    color = instances.color[owner]
    if meshes.colors is not None:
        color *= (meshes.colors.take(ends[0], axis=1) + meshes.colors.take(ends[-1], axis=1)).T / 2
    blends = np.array([material.alpha_mode == "blend" for material in instances.materials])
    color[:, 3] = np.where(blends[instances.material][owner], color[:, 3], 1)
    color[:, :3] = np.clip(to_srgb(color[:, :3]), 0, 1)
    order = instances.order[owner]
    if len(places) == 1:
        return Discs(places[0], np.full(len(owner), POINT_RADIUS), color, order, in_pixels=True)
    previous = np.full(len(owner), -1)
    continued = np.flatnonzero((ends[0, 1:] == ends[1, :-1]) & (owner[1:] == owner[:-1]))
    previous[continued + 1] = continued
    return Lines(places[0], places[1], np.full(len(owner), LINE_WIDTH), color, order, previous)
