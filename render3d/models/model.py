"""A model that has been read and checked, ready to be posed."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np

from render3d.errors import AssetError
from render3d.frozen import frozen
from render3d.geometry.transforms import cross, transform_directions, transform_points
from render3d.models.checks import ModelError, check_numbers
from render3d.models.content import Content, find_named
from render3d.models.posing.batches import pack_batches
from render3d.models.posing.pose import ModelPose
from render3d.numeric.arrays import Floats
from render3d.primitives import Instances


@frozen()
class ModelFacts:
    """Counts and bounds of what is drawn when no clip plays, every copy counted."""

    format: str
    parts: int
    vertices: int  # as drawn: one on a crease or a texture seam counts once for each side
    triangles: int
    lines: int
    points: int
    bounds: tuple[tuple[float, ...], tuple[float, ...]]  # lowest and highest corner, in the file's own axes
    materials: tuple[str, ...]


class Model:
    """A model in its file's own axes and units. It is safe to use from many threads."""

    def __init__(
        self, content: Content, files: Sequence[Path], missing: Sequence[Path], ignored: Sequence[str]
    ) -> None:
        if not content.placements:
            raise ModelError("nothing to draw: it has no faces, lines or points")
        self.format, self.up = content.format, content.up
        self.files = tuple(files)  # the model's own first
        self.missing = tuple(missing)  # a file that appears at one of these may change the model
        self.clips = tuple(content.clips)  # each has a name and a duration
        self.cameras = tuple(content.cameras)
        self.lights = tuple(content.lights)
        self.variants = tuple(content.variants)
        self.ignored = tuple(ignored)  # what it uses and is not supported
        self.surfaces = tuple(dict.fromkeys(placement.shape.surface for placement in content.placements))
        varies = any(clip.variations for clip in self.clips)
        if not varies and not any(surface.color[3] for surface in self.surfaces):
            raise ModelError("nothing to draw: every material is fully transparent")
        self._rig = content.rig
        self.batches = pack_batches(content.placements)
        self._rest = ModelPose(self._rig, self.batches, self._rig.rest, {})
        self._at_rest = [instances for instances in self._rest.instances if len(instances.part)]
        if not self._at_rest:  # only a clip shows anything
            everything = np.ones(self._rig.node_count, bool)
            self._at_rest = [
                batch.pose(self._rig.rest, self._rest.world, everything) for batch in self.batches
            ]
        for instances in self._at_rest:
            low, high = instances.meshes.bounds
            farthest = transform_points(np.abs(instances.matrix), np.maximum(-low, high)[instances.part])
            check_numbers(farthest, "a vertex, once its node has placed it")
        if not self.clips and not any(map(_has_area, self._at_rest)):
            raise ModelError("nothing to draw: none of its triangles has any area")

    def pose(self, clip: int | None = None, t: float = 0.0) -> ModelPose:
        """The model `t` seconds into a clip, which holds still past its ends.

        With no clip it is always the same object, and rigid parts always share the same MeshSet.
        """
        if clip is None:
            return self._rest
        playing = self.clips[clip]
        return ModelPose(self._rig, self.batches, playing.state_at(self._rig.rest, t), playing.variations)

    def instances(self, clip: int | None = None, t: float = 0.0) -> Sequence[Instances]:
        return self.pose(clip, t).instances

    def find_clip(self, wanted: str | int) -> int:
        return self._find("animation", [clip.name for clip in self.clips], wanted)

    def find_variant(self, wanted: str | int) -> int:
        return self._find("variant", self.variants, wanted)

    def _find(self, kind: str, names: Sequence[str], wanted: str | int) -> int:
        if (found := find_named(names, wanted)) is None:
            choices = ", ".join(f"{number} {name!r}" for number, name in enumerate(names)) or "none"
            raise AssetError(f"{self.files[0]}: no {kind} {wanted!r}; it has {choices}")
        return found

    @cached_property
    def facts(self) -> ModelFacts:
        counts = dict.fromkeys((1, 2, 3), 0)
        for instances in self._at_rest:
            meshes = instances.meshes
            counts[meshes.faces.shape[1]] += int(np.diff(meshes.face_starts)[instances.part].sum())
        corners = np.concatenate([_corners(instances) for instances in self._at_rest])
        return ModelFacts(
            self.format,
            parts=sum(len(instances.part) for instances in self._at_rest),
            vertices=sum(int(np.diff(i.meshes.vertex_starts)[i.part].sum()) for i in self._at_rest),
            triangles=counts[3],
            lines=counts[2],
            points=counts[1],
            bounds=(tuple(corners.min(axis=0).tolist()), tuple(corners.max(axis=0).tolist())),
            materials=tuple(dict.fromkeys(surface.name for surface in self.surfaces if surface.name)),
        )


def _has_area(instances: Instances) -> bool:
    meshes = instances.meshes
    if meshes.faces.shape[1] < 3:
        return True
    scaled_parts = np.bincount(instances.part, instances.matrix[..., :3].any(axis=(1, 2)))
    for part in np.flatnonzero(scaled_parts):
        faces = meshes.faces[meshes.face_starts[part] : meshes.face_starts[part + 1]]
        for start, end in pairwise([0, *range(16, len(faces), 4096), None]):  # the first few usually do
            a, b, c = meshes.positions.T[faces[start:end].T + meshes.vertex_starts[part]]
            if cross(b - a, c - a).any():
                return True
    return False


def _corners(instances: Instances) -> Floats:
    """The lowest and the highest corner of each placed part's tight box."""
    meshes, corners = instances.meshes, []
    by_part = np.argsort(instances.part, kind="stable")
    for copies in np.split(by_part, np.flatnonzero(np.diff(instances.part[by_part])) + 1):
        part = instances.part[copies[0]]
        points = meshes.positions[:, meshes.vertex_starts[part] : meshes.vertex_starts[part + 1]].T
        step = max(1, 2**20 // len(points))
        for start in range(0, len(copies), step):
            matrices = instances.matrix[copies[start : start + step]]
            turned = transform_directions(matrices[:, None], points)
            corners += [turned.min(axis=1) + matrices[..., 3], turned.max(axis=1) + matrices[..., 3]]
    return np.concatenate(corners)
