"""`starfield`: stars that repeat around the camera, as discs or as pictures."""

from collections.abc import Iterator

import numpy as np

from render3d.geometry.transforms import axis_scales, to_local, transform_directions, transform_points
from render3d.image.color import linear_rgba
from render3d.image.texture import TextureMap
from render3d.limits import MAX_PARTICLES, MAX_STARFIELDS
from render3d.numeric.arrays import Floats
from render3d.numeric.portable import uniform
from render3d.primitives import Discs, Instances, Primitives
from render3d.scene.schema.camera import CameraNode
from render3d.scene.schema.objects.effects import StarfieldNode
from render3d.shading.material import Material
from render3d.snapshot import Camera
from render3d.world.billboards import CARD, depth_of, facing, near_fade
from render3d.world.context import Context
from render3d.world.emitter import EPSILON, Emitter, Hints, Pose, SceneState
from render3d.world.materials.colors import bind_colors, from_hex
from render3d.world.materials.style import tint_only
from render3d.world.materials.table import WHITE, MaterialTable, Surface
from render3d.world.node_set import NodeSet
from render3d.world.objects.particles.swarm import scatter
from render3d.world.objects.starfield import field as starfield

# As shares of the extent.
DISC_RADIUS, PICTURE_RADIUS = (0.0003, 0.0009), (0.002, 0.005)
NEAR_FADE = 0.05
SPEED = 0.2  # a second, of the camera that a starfield brings

DEFAULT_COLORS = from_hex(0xFFFFFF, 0xBCD2FF, 0xFFFFFF, 0x8FB4FF, 0xFFE2B0)
SPACE_BACKGROUND = from_hex(0x04050D)[0]


class Starfield:
    """The stars of one node. Its slots have a row for each copy."""

    def __init__(self, node_set: NodeSet[StarfieldNode], number: int) -> None:
        context, node, copies, key = (
            node_set.context,
            node_set.nodes[number],
            node_set.copies[number],
            node_set.keys[number],
        )
        self._stars = scatter(key, node.count, "box")
        self._sizes = uniform((*key, "size"), node.count)
        self.extent = context.bind(node.extent, 3, copies)
        self._radius = None if node.radius is None else context.bind(node.radius, 2, copies)
        self._near_fade = None if node.near_fade is None else context.bind(node.near_fade, 1, copies)
        self._colors = bind_colors(context, node.colors, DEFAULT_COLORS, node_set.styles[number], copies)
        texture = context.texture(node, "image", node.image) if node.image else None
        base = Material("unlit", TextureMap(texture) if texture else None)
        self.surface = Surface(tint_only(node, node_set.styles[number]), copies, WHITE, base)

    def ahead(
        self, state: SceneState, copy: int, matrix: Floats, camera: Camera
    ) -> tuple[Floats, Floats, Floats] | None:
        """The centres, radii and sRGB colours of the stars in front of the camera."""
        if (eye := to_local(matrix, camera.position)) is None:
            return None
        values = state.values
        extent, scale = np.maximum(values[self.extent[copy]], EPSILON), axis_scales(matrix).max()
        places, opacity = starfield.around(self._stars, extent, eye)
        centers = transform_points(matrix, places.T)
        depth = depth_of(centers, camera)
        if state.traced:  # mirrors show those behind it
            depth = np.abs(depth)
        seen = np.flatnonzero((depth > 0) & (opacity > 0))

        width = extent.max() * scale
        if self._radius is None:
            low, high = width * np.array(PICTURE_RADIUS if self.surface.base.color_map else DISC_RADIUS)
        else:
            low, high = np.maximum(values[self._radius[copy]], 0) * scale
        fading = width * NEAR_FADE if self._near_fade is None else max(values[self._near_fade[copy, 0]], 0)
        colors = np.clip(values[self._colors[:, copy]], 0, 1)[seen % len(self._colors)]
        colors[:, 3] *= opacity[seen] * near_fade(depth[seen], fading)
        return centers[seen], low + (high - low) * self._sizes[seen], colors


class Starfields(Emitter):
    reads_time = False

    def __init__(self, node_set: NodeSet[StarfieldNode], context: Context) -> None:
        node_set.check_total([1] * len(node_set.nodes), "starfields", MAX_STARFIELDS)
        node_set.check_total([node.count for node in node_set.nodes], "stars", MAX_PARTICLES)
        self._node_set = node_set
        self._fields = [Starfield(node_set, number) for number in range(len(node_set.nodes))]
        self._material_table = MaterialTable(context, [field.surface for field in self._fields])

    def draw(self, state: SceneState, camera: Camera) -> Iterator[Primitives]:
        node_set = self._node_set
        matrices, tints = node_set.matrices(state), self._material_table.srgb(state.values)
        materials, which = self._material_table.materials(state.values)
        for row in np.flatnonzero(node_set.visible(state)).tolist():
            owner = node_set.owner[row]
            stars = self._fields[owner].ahead(state, row - node_set.spans[owner].start, matrices[row], camera)
            if stars is None:
                continue
            centers, radii, colors = stars
            colors *= tints[row]
            material, order = materials[which[row]], np.full(len(radii), node_set.order[row])
            if material.color_map is None:
                yield Discs(centers, radii, colors, order, additive=material.blend == "add")
            else:
                shape = np.array(material.color_map.texture.pixels.shape[1::-1])
                sizes = radii[:, None] * (2 * shape / shape.max())
                matrix = facing(camera, centers, sizes, np.zeros(1, bool), np.zeros(1))
                zeros = np.zeros_like(order)
                yield Instances(CARD, [material], zeros, zeros, matrix, linear_rgba(colors), order)

    def extent(self, state: SceneState) -> tuple[()]:
        return ()

    def hints(self) -> Hints:
        if not self._node_set.is_alone():
            return Hints()
        return Hints(camera=CameraNode(fov=60.0), viewpoint=self._flight, background=SPACE_BACKGROUND)

    def _flight(self, state: SceneState) -> Pose:
        """The suggested camera, which flies along the first field's -Z; in a loop, across whole boxes."""
        context = self._node_set.context
        speed = SPEED
        if context.loop and context.duration:
            speed = max(round(SPEED * context.duration), 1) / context.duration
        forward = np.array([0.0, 0.0, -1.0])
        box = transform_directions(
            self._node_set.matrices(state)[0], state.values[self._fields[0].extent[0]] * forward
        )
        return Pose(box * (speed * state.time), forward)


def build(node_set: NodeSet[StarfieldNode], context: Context) -> Emitter:
    return Starfields(node_set, context)
