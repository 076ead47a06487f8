"""`model`: the contents of a model file, placed, restyled and animated."""

from collections.abc import Hashable, Iterator
from dataclasses import replace

import numpy as np

from render3d.errors import AssetError, log
from render3d.geometry.transforms import compose, length, placement
from render3d.image.color import to_srgb
from render3d.limits import MAX_COPIED_MODEL_PARTS
from render3d.models.model import Model
from render3d.models.posing.batches import as_primitives
from render3d.numeric.arrays import Bools, Floats, Ints
from render3d.primitives import Discs, Instances, Lines, Primitives
from render3d.scene.schema.camera import CameraNode
from render3d.scene.schema.objects import ModelNode
from render3d.scene.schema.values import Color
from render3d.snapshot import Camera
from render3d.world.context import Context
from render3d.world.emitter import Emitter, Pose, SceneState, ViewIndependentEmitter, Viewpoint
from render3d.world.materials.table import MaterialTable, Surface
from render3d.world.node_set import NodeSet

_THINNEST = 2 / 3  # in a small picture, lines and points shrink no further than this
_UPRIGHT = {"y": placement(), "z": placement(rotation=(-90, 0, 0))}


class _PartMaterials:
    """The materials of one batch of a model's parts, for every copy of the model."""

    def __init__(self, node_set: NodeSet[ModelNode], batch: Instances) -> None:
        variants, variant = np.column_stack([batch.material, batch.color]), np.zeros(1, np.intp)
        if len(variants) > 1:
            variants, variant = np.unique(variants, axis=0, return_inverse=True)
        colors = np.column_stack([to_srgb(np.clip(variants[:, 1:4], 0, 1)), variants[:, 4]]).tolist()
        bases = [batch.materials[int(number)] for number in variants[:, 0]]
        uvs = batch.meshes.uvs
        retextured = any("texture" in style for style in node_set.styles)
        tiles = retextured and uvs is not None and bool(uvs.min() < 0 or uvs.max() > 1)
        surfaces = [
            Surface(style, copies, Color(*color), base, tiles and "texture" in style)
            for color, base in zip(colors, bases, strict=True)
            for style, copies in zip(node_set.styles, node_set.copies, strict=True)
        ]
        self.material_table = MaterialTable(node_set.context, surfaces)
        # (copies, parts): the table's row for each part of each copy.
        self.rows: Ints = np.arange(len(node_set.order))[:, None] + variant.reshape(-1) * len(node_set.order)


class Models(ViewIndependentEmitter):
    """The objects that show one file in one pose."""

    def __init__(self, node_set: NodeSet[ModelNode], context: Context) -> None:
        self._node_set = node_set
        self._part_materials: list[_PartMaterials] = []
        node, options, key = node_set.nodes[0], context.options, "file"
        try:
            self._model = context.assets.model(node.file, options.strict)
            key, wanted = "animation", node.animation
            if options.animation is not None and self._model.clips:
                wanted = options.animation
            elif options.animation is not None:
                log.info("%s has no clips, so --animation leaves it still", node.file.name)
            self._clip = None if wanted is None else self._model.find_clip(wanted)
        except AssetError as error:
            context.problem(node, key, str(error))
            return
        self.reads_time = self._clip is not None
        self._upright = _UPRIGHT[options.up or node.up or self._model.up]
        batches = self._model.instances()
        self._check(self._model, context)
        self._part_materials = [_PartMaterials(node_set, batch) for batch in batches]

    def draw(self, state: SceneState, camera: Camera) -> Iterator[Primitives]:
        return (self._at_output_size(as_primitives(batch)) for batch in self.extent(state))

    def extent(self, state: SceneState) -> Iterator[Instances]:
        """The posed parts. Lines and points stay meshes here, which framing can search by their boxes."""
        visible = self._node_set.visible(state)
        if visible.any():
            world = compose(self._node_set.matrices(state)[visible], self._upright)
            batches = self._model.instances(self._clip, self._clip_time(state))
            for batch, parts in zip(batches, self._part_materials, strict=True):
                yield self._copied(batch, parts, world, visible, state)

    def viewpoint(self, camera: CameraNode) -> Viewpoint | None:
        if camera.model is None or not self._part_materials:
            return None
        names, wanted = [each.name for each in self._model.cameras], camera.model
        number = names.index(wanted) if wanted in names else wanted
        if isinstance(number, str) or number >= len(names):
            return None
        lens = self._model.cameras[number]

        def pose(state: SceneState) -> Pose:
            world = compose(state.matrices[self._node_set.places[0]], self._upright)
            matrix = compose(world, self._model.camera_matrix(number, self._clip, self._clip_time(state)))
            scale = float(length(world[:, :3].T).max())
            ortho, near, far = (size and size * scale for size in (lens.ortho, lens.near, lens.far))
            return Pose(matrix[:, 3], -matrix[:, 2], matrix[:, 1], lens.fov, ortho, near, far)

        return pose

    def _check(self, model: Model, context: Context) -> None:
        node_set, batches = self._node_set, model.instances()
        faces = sum(int(np.diff(batch.meshes.face_starts)[batch.part].sum()) for batch in batches)
        context.add_triangles(node_set.nodes, node_set.counts * faces)
        if (
            parts := len(node_set.order) * sum(len(batch.part) for batch in batches)
        ) > MAX_COPIED_MODEL_PARTS:
            context.refuse(
                node_set.nodes[0], f"its copies have {parts:,} parts; the limit is {MAX_COPIED_MODEL_PARTS:,}"
            )
        if all(batch.meshes.uvs is None for batch in batches):
            for setting in (style["texture"] for style in node_set.styles if "texture" in style):
                message = f"{model.files[0].name} has no texture coordinates to put it on"
                context.problem(setting.node, "texture", message)

    def _clip_time(self, state: SceneState) -> float:
        if self._clip is None or (clip := self._model.clips[self._clip]).duration <= 0:
            return 0.0
        time = state.frame_time % clip.duration
        if state.shutter is None:
            return time
        first, last = (state.frame_time - time + each for each in clip.between_cuts(time))
        return state.shutter.between(first, last, state.time) - (state.frame_time - time)

    def _copied(
        self, batch: Instances, parts: _PartMaterials, world: Floats, visible: Bools, state: SceneState
    ) -> Instances:
        rows = parts.rows[visible].reshape(-1)
        materials, material = parts.material_table.materials(state.values)
        return Instances(
            batch.meshes,
            materials,
            np.tile(batch.part, len(world)),
            material[rows],
            compose(world[:, None], batch.matrix).reshape(-1, 3, 4),
            parts.material_table.linear(state.values)[rows],
            np.repeat(self._node_set.order[visible], len(batch.part)),
        )

    def _at_output_size(self, primitives: Primitives) -> Primitives:
        scale = max(self._node_set.context.pixel_scale, _THINNEST)
        if isinstance(primitives, Lines):
            return replace(primitives, width=primitives.width * scale)
        if isinstance(primitives, Discs):
            return replace(primitives, radius=primitives.radius * scale)
        return primitives


def batch_key(node: ModelNode) -> Hashable:
    return node.file, node.up, node.animation


def build(node_set: NodeSet[ModelNode], context: Context) -> Emitter:
    return Models(node_set, context)
