"""The materials of a model's parts: the file's own, as a clip animates them and a scene restyles them."""

from collections.abc import Container, Sequence

import numpy as np

from render3d.image.color import to_srgb
from render3d.models.posing.batches import PartBatch
from render3d.models.posing.pose import ModelPose
from render3d.numeric.arrays import Floats, Ints
from render3d.scene.schema.objects.basic import ModelNode
from render3d.scene.schema.values import Color
from render3d.shading.material import Material
from render3d.world.materials.style import image_keys
from render3d.world.materials.table import WHITE, MaterialTable, Surface
from render3d.world.node_set import NodeSet


class PartMaterials:
    """The materials of one batch of a model's parts, for every copy of the model."""

    def __init__(self, node_set: NodeSet[ModelNode], batch: PartBatch, animated: Container[object]) -> None:
        # Surfaces that look the same share their rows, unless they are animated.
        looks: dict[object, int] = {}
        numbers = [
            looks.setdefault(each if each in animated else (each.material, each.color), len(looks))
            for each in batch.surfaces
        ]
        distinct = list(dict(zip(numbers, batch.surfaces, strict=True)).values())
        self._animated = {number: each for number, each in enumerate(distinct) if each in animated}
        linear = np.array([each.color for each in distinct], np.float64)
        colors = np.column_stack([to_srgb(np.clip(linear[:, :3], 0, 1)), linear[:, 3]]).tolist()
        uvs, styles = batch.unposed.meshes.uvs, node_set.styles
        tiles = any(map(image_keys, styles)) and uvs is not None and bool(uvs.min() < 0 or uvs.max() > 1)
        surfaces = [
            Surface(
                style,
                copies,
                WHITE if each in animated else Color(*color),
                each.material,
                tiles and bool(image_keys(style)),
            )
            for color, each in zip(colors, distinct, strict=True)
            for style, copies in zip(styles, node_set.copies, strict=True)
        ]
        self._table = MaterialTable(node_set.context, surfaces)
        self._copies = len(node_set.order)
        # (copies, parts): the table's row for each part of each copy.
        self.rows: Ints = np.arange(self._copies)[:, None] + np.array(numbers)[batch.surface] * self._copies
        # (copies, 4): the channels of the colour that the scene leaves to the file.
        kept = [["color" not in s and "texture" not in s] * 3 + ["opacity" not in s] for s in styles]
        self._kept = np.repeat(kept, node_set.counts, axis=0)

    def at(self, values: Floats, pose: ModelPose) -> tuple[Sequence[Material], Ints, Floats]:
        """The distinct materials, and for each row its material and its linear colour."""
        color = self._table.linear(values)
        if not self._animated:
            return *self._table.materials(values), color
        color = color.copy()
        bases: dict[int, Material] = {}
        for number, at_rest in self._animated.items():
            now, rows = pose.varied(at_rest), range(number * self._copies, (number + 1) * self._copies)
            color[rows.start : rows.stop] *= np.where(self._kept, now.color, 1)
            bases |= dict.fromkeys(rows, now.material)
        return *self._table.rebased(values, bases), color
