"""`model`: the contents of a model file, placed, restyled and animated."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice, product

import numpy as np

from render3d.errors import AssetError, log
from render3d.geometry.transforms import compose, length, placement
from render3d.limits import MAX_COPIED_MODEL_PARTS, MAX_LIGHTS
from render3d.models.model import Model
from render3d.models.posing.batches import as_primitives
from render3d.models.posing.pose import ModelPose
from render3d.numeric.arrays import Bools
from render3d.primitives import Discs, Instances, Lines, Primitives
from render3d.scene.schema.camera import CameraNode
from render3d.scene.schema.objects.basic import ModelNode
from render3d.shading.material import Material
from render3d.snapshot import Camera, Light
from render3d.world.camera.clutter import Subject, find_subject
from render3d.world.context import Context
from render3d.world.emitter import Emitter, Pose, SceneState, ViewIndependentEmitter, Viewpoint
from render3d.world.materials.style import image_keys
from render3d.world.node_set import NodeSet
from render3d.world.objects.model_lights import overexposure, placed_light, shining
from render3d.world.objects.model_materials import PartMaterials
from render3d.world.subsets import subset

_THINNEST = 2 / 3  # in a small picture, lines and points shrink no further than this
_UPRIGHT = {"y": placement(), "z": placement(rotation=(-90, 0, 0))}


class Models(ViewIndependentEmitter):
    """The objects that show one file in one pose."""

    def __init__(self, node_set: NodeSet[ModelNode], context: Context) -> None:
        self._node_set = node_set
        self._part_materials: list[PartMaterials] = []
        node, options, key = node_set.nodes[0], context.options, "file"
        try:
            variant = node.variant if options.variant is None else options.variant
            self._model = context.assets.model(node.file, options.strict, variant)
            key = "variant"
            if options.variant is not None and not self._model.variants:
                log.info("%s has no variants, so --variant leaves it as it is", node.file.name)
            elif variant is not None:
                self._model.find_variant(variant)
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
        self._check(self._model, context)
        self._dimming = 1.0
        if self._model.lights and node.dim_lights and context.root.lights is None:
            self._dimming = overexposure(self._model, self._clip)
        if self._dimming > 1.5:
            message = "%s: its bright lights are dimmed %.1f times; `dim_lights: false` keeps them"
            log.info(message, node.file.name, self._dimming)
        animated = () if self._clip is None else self._model.clips[self._clip].variations
        self._part_materials = [PartMaterials(node_set, batch, animated) for batch in self._model.batches]

    def draw(self, state: SceneState, camera: Camera) -> Iterator[Primitives]:
        return (self._at_output_size(as_primitives(batch)) for batch in self._placed(state))

    def extent(self, state: SceneState) -> Iterator[Instances]:
        """Less its clutter. Lines and points stay meshes here, which framing can search by their boxes."""
        if self._subject.points is None:
            yield from self._placed(state, self._subject.parts)
            return
        visible = self._node_set.visible(state)
        world = compose(self._node_set.matrices(state)[visible], self._upright)
        first, white = np.zeros(len(world), np.intp), np.ones((len(world), 4))
        yield Instances(
            self._subject.points, [Material()], first, first, world, white, self._node_set.order[visible]
        )

    @cached_property
    def _subject(self) -> Subject:
        restyled = any("opacity" in style or "texture" in style for style in self._node_set.styles)
        subject = find_subject(self._model, self._upright[1, :3], restyled=restyled, posed=self.reads_time)
        if subject.left_out:
            log.info(
                "%s: drawn, but left out of the framing: %s",
                self._model.files[0].name,
                ", ".join(subject.left_out),
            )
        return subject

    def _placed(self, state: SceneState, chosen: Sequence[Bools] | None = None) -> Iterator[Instances]:
        """The posed parts: all, or the `chosen` ones of each batch."""
        visible = self._node_set.visible(state)
        if visible.any():
            world = compose(self._node_set.matrices(state)[visible], self._upright)
            pose = self._pose(state)
            for number, (batch, parts) in enumerate(zip(pose.instances, self._part_materials, strict=True)):
                if chosen is not None and not chosen[number].all():
                    batch = subset(batch, chosen[number][batch.order])
                if len(batch.part):
                    rows = parts.rows[visible].take(batch.order, axis=1).reshape(-1)
                    materials, material, color = parts.at(state.values, pose)
                    yield Instances(
                        batch.meshes,
                        materials,
                        np.tile(batch.part, len(world)),
                        material[rows],
                        compose(world[:, None], batch.matrix).reshape(-1, 3, 4),
                        color[rows],
                        np.repeat(self._node_set.order[visible], len(batch.part)),
                    )

    def lights(self, state: SceneState) -> Iterator[Light]:
        if self._model.lights:
            pose, places = self._pose(state), self._node_set.matrices(state)[self._node_set.visible(state)]
            placed = product(compose(places, self._upright), shining(self._model, pose))
            for world, light in islice(placed, MAX_LIGHTS):
                yield placed_light(light, world, pose.world[light.node], self._dimming)

    def viewpoint(self, camera: CameraNode) -> Viewpoint | None:
        if camera.model is None or not self._part_materials:
            return None
        names, wanted = [each.name for each in self._model.cameras], camera.model
        number = names.index(wanted) if wanted in names else wanted
        if isinstance(number, str) or number >= len(names):
            return None
        at_rest = self._model.cameras[number]

        def pose(state: SceneState) -> Pose:
            world = compose(state.matrices[self._node_set.state_rows[0]], self._upright)
            posed = self._pose(state)
            matrix, lens = compose(world, posed.world[at_rest.node]), posed.varied(at_rest)
            scale = float(length(world[:, :3].T).max())
            ortho, near, far = (size and size * scale for size in (lens.ortho, lens.near, lens.far))
            return Pose(matrix[:, 3], -matrix[:, 2], matrix[:, 1], lens.fov, ortho, near, far)

        return pose

    def _check(self, model: Model, context: Context) -> None:
        node_set, batches = self._node_set, [batch.unposed for batch in model.batches]
        faces = sum(int(np.diff(batch.meshes.face_starts)[batch.part].sum()) for batch in batches)
        context.add_triangles(node_set.nodes, node_set.counts * faces)
        if (
            parts := len(node_set.order) * sum(len(batch.part) for batch in batches)
        ) > MAX_COPIED_MODEL_PARTS:
            context.refuse(
                node_set.nodes[0], f"its copies have {parts:,} parts; the limit is {MAX_COPIED_MODEL_PARTS:,}"
            )
        if context.root.lights is None and (lights := len(node_set.order) * len(model.lights)) > MAX_LIGHTS:
            message = f"only the first {MAX_LIGHTS} of its {lights:,} lights shine; `lights` replaces them"
            if context.options.strict is True:
                context.problem(node_set.nodes[0], "file", message)
            else:
                log.warning("%s: %s", model.files[0], message)
        if all(batch.meshes.uvs is None for batch in batches):
            message = f"{model.files[0].name} has no texture coordinates to put it on"
            for style in node_set.styles:
                for name in image_keys(style):
                    context.problem(style[name].node, name, message)

    def _pose(self, state: SceneState) -> ModelPose:
        return self._model.pose(self._clip, self._clip_time(state))

    def _clip_time(self, state: SceneState) -> float:
        if self._clip is None or (clip := self._model.clips[self._clip]).duration <= 0:
            return 0.0
        time = state.frame_time % clip.duration
        if state.shutter is None:
            return time
        first, last = (state.frame_time - time + each for each in clip.between_cuts(time))
        return state.shutter.between(first, last, state.time) - (state.frame_time - time)

    def _at_output_size(self, primitives: Primitives) -> Primitives:
        scale = max(self._node_set.context.pixel_scale, _THINNEST)
        if isinstance(primitives, Lines):
            return replace(primitives, width=primitives.width * scale)
        if isinstance(primitives, Discs):
            return replace(primitives, radius=primitives.radius * scale)
        return primitives


def batch_key(node: ModelNode) -> Hashable:
    return node.file, node.up, node.animation, node.variant, node.dim_lights


def build(node_set: NodeSet[ModelNode], context: Context) -> Emitter:
    return Models(node_set, context)
