"""Runs the kernels over a draw list."""

from collections.abc import Set
from typing import Any

import numpy as np

from render3d.image.frame import Frame, Plane
from render3d.numeric.scratch import Scratch
from render3d.pipeline.drawlist import DrawList, Triangles
from render3d.raster.depth.jobs import draw_pass
from render3d.raster.depth.materials import (
    albedo_fields,
    for_traced_light,
    pack_materials,
    smoothest_roughness,
)
from render3d.raster.depth.patterns import BY_SAMPLE_COUNT
from render3d.raster.depth.records.tile import TILE_HEIGHT, TILE_WIDTH
from render3d.raster.depth.records.traced import TracedLayer, TracedLight
from render3d.raster.depth.shadows.maps import draw_shadow_maps
from render3d.raster.depth.stages import load_stages
from render3d.raster.depth.textures import background_fields
from render3d.raster.depth.tiles import draw_tiles
from render3d.shading.ibl.octahedral import EnvironmentMap


def rasterize(
    draw_list: DrawList,
    samples: int,
    scratch: Scratch,
    threads: int = 1,
    premultiplied: bool = False,
    planes: Set[Plane] = frozenset(),
    traced: TracedLight | None = None,
    rows: slice = slice(None),
) -> Frame:
    """With `traced` light, the draw list needs none of its own. Only the tiles of `rows` are drawn."""
    width, height = draw_list.size
    frame = np.empty((height, width, 4), np.uint8)
    materials = pack_materials(draw_list.triangles.materials)
    if traced:
        materials = for_traced_light(materials, traced.has_glass)
    stages = load_stages(draw_list, materials, planes, bool(traced))
    shadows = draw_shadow_maps(draw_list, scratch, threads)
    padded = height, width + -width % TILE_WIDTH
    refracts = materials["refracts"].any()
    nearness = np.zeros(padded if "nearest" in planes or refracts else 0, np.float32)
    overexposure = np.zeros((3, *padded) if "overexposure" in planes else 0, np.float32)
    fields: dict[str, Any] = {
        "shades_light": True,
        "has_planes": bool(planes or refracts),
        "nearness_plane": nearness.view(np.int32),
        "overexposure_plane": overexposure,
        "width": width,
        "height": height,
        "first_row": range(height)[rows].start // TILE_HEIGHT,
        "end_row": -(-range(height)[rows].stop // TILE_HEIGHT),
        "stages": stages,
        "materials": materials,
        "strokes": draw_list.strokes,
        "discs": draw_list.discs,
        "lens": draw_list.lens,
        "lights": draw_list.lights,
        "shadows": shadows,
        "shadow_count": draw_list.shadow_count,
        "pixels": frame.view(np.int32),
        **background_fields(draw_list.background),
        **albedo_fields(materials),
        "straighten": not (premultiplied or draw_list.background.opaque),
        "hard_edges": samples == 1,
    }
    if (environment := draw_list.environment) is not None:
        levels = environment.sky.map_fields(smoothest_roughness(draw_list.triangles.materials))
        placing = {"rotation": environment.rotation, "color": environment.color * environment.sky.unit}
        fields["environment"], fields["reflects_environment"] = EnvironmentMap.row(levels | placing), True
        fields["lit_by_environment"] = not environment.source.only_reflected
        if environment.occluders and environment.occluders.sets:
            from render3d.raster.depth.occlusion.packing import pack_occlusion

            occlusion = pack_occlusion(draw_list, environment.occluders, fields, scratch, threads)
            fields["occlusion"] = occlusion.record
    if traced:
        scale = {"depth_unit": min(traced.unit / draw_list.view.unit, 1e30)}
        layers = [
            TracedLayer.row({"planes": own, "catcher": catcher} | scale) for own, catcher in traced.layers
        ]
        fields |= {"traced": np.concatenate(layers), "lit_by_environment": traced.lit_by_environment}

    def draw(triangles: Triangles, fields: dict[str, Any]) -> None:
        draw_pass(triangles, draw_tiles, BY_SAMPLE_COUNT[samples], fields, scratch, threads)

    if materials["has_transmission"].any() and not traced:
        from render3d.raster.depth.glass import draw_with_glass

        draw_with_glass(draw_list.triangles, fields, scratch, draw)
    else:
        draw(draw_list.triangles, fields)
    return Frame(
        frame,
        nearest=draw_list.view.depth_of(nearness[:, :width]) if "nearest" in planes else None,
        overexposure=overexposure[..., :width] if overexposure.size else None,
    )
