"""Draws a frame's shadow maps."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from render3d.numeric.scratch import Scratch
from render3d.pipeline.drawlist import DrawList, ShadowPass
from render3d.raster.depth.jobs import draw_pass
from render3d.raster.depth.materials import pack_materials
from render3d.raster.depth.patterns import SQUARE
from render3d.raster.depth.shadows.records import ShadowMap
from render3d.raster.depth.shadows.tiles import draw_shadow_tiles
from render3d.raster.depth.stages import load_stages


def draw_shadow_maps(draw_list: DrawList, scratch: Scratch, threads: int) -> NDArray[Any]:
    """ShadowMap records, whose texels live in `scratch`."""
    if not draw_list.shadows:
        return ShadowMap.zeros(0)
    materials = [pack_materials(triangles.materials) for triangles in draw_list.passes]
    stages = load_stages(draw_list, materials, frozenset())
    return np.concatenate(
        [
            _draw_shadow_map(
                shadow, {"stages": stages, "materials": materials[1 + index]}, scratch, index, threads
            )
            for index, shadow in enumerate(draw_list.shadows)
        ]
    )


def _draw_shadow_map(
    shadow: ShadowPass, fields: dict[str, Any], scratch: Scratch, index: int, threads: int
) -> NDArray[Any]:
    side = 2 * shadow.size
    nearness = scratch.array(f"shadow map {index}", (side, side), np.float32)
    own = {
        "width": shadow.size,
        "height": shadow.size,
        "lens": shadow.lens,
        "pixels": nearness.view(np.int32),
    }
    draw_pass(shadow.triangles, draw_shadow_tiles, SQUARE, fields | own, scratch, threads)
    with np.errstate(over="ignore"):
        placing = {"transform": shadow.transform.reshape(-1), "nearness_step": shadow.nearness_step}
        return ShadowMap.row({"sun": shadow.sun, "nearness": nearness, "size": side, **placing})
