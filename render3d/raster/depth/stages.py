"""Chooses and loads the kernels that a frame needs, so that a scene compiles only what it uses."""

import functools
from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

from render3d.jit.loader import Kernel, address_of, load_kernels
from render3d.pipeline.drawlist import DrawList
from render3d.raster.depth.composite.blending import blend_layers
from render3d.raster.depth.composite.discs import cover_discs, mark_discs
from render3d.raster.depth.composite.layers import cover_translucent
from render3d.raster.depth.composite.strokes import cover_strokes, mark_strokes
from render3d.raster.depth.shade.physical import light_physically
from render3d.raster.depth.shade.shader import shade_queue
from render3d.raster.depth.shade.shadows import find_sunlight
from render3d.raster.depth.shade.surfaces import set_up_surfaces
from render3d.raster.depth.shade.texturing import sample_map
from render3d.raster.depth.shadow_tiles import draw_shadow_tiles
from render3d.raster.depth.state import Stages
from render3d.raster.depth.tiles import draw_tiles
from render3d.raster.depth.visibility.binning import fill_bins, mark_faces
from render3d.raster.depth.visibility.opaque import cover_opaque
from render3d.raster.depth.visibility.setup import set_up_batch


def load_stages(draw_list: DrawList, paints: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """`paints` are those of each of its passes."""
    faces, strokes, discs = any(map(len, paints)), len(draw_list.strokes), len(draw_list.discs)
    translucent = any(triangles.runs["translucent"].any() for triangles in draw_list.passes)
    # Slowest to compile first, so that compilers that take turns get even shares.
    needs: dict[Kernel, object] = {
        draw_tiles: True,
        shade_queue: faces,
        light_physically: any(each["physical"].any() for each in paints),
        cover_translucent: translucent,
        cover_strokes: strokes,
        set_up_surfaces: faces,
        sample_map: any(each["uv_sets"].any() for each in paints),
        find_sunlight: draw_list.sun_count,
        cover_discs: discs,
        cover_opaque: True,
        set_up_batch: True,
        mark_faces: True,
        blend_layers: translucent or strokes or discs,
        draw_shadow_tiles: draw_list.shadows,
        mark_strokes: strokes,
        mark_discs: discs,
        fill_bins: True,
    }
    return _addresses(tuple(kernel for kernel, needed in needs.items() if needed))


@functools.cache
def _addresses(kernels: tuple[Kernel, ...]) -> NDArray[Any]:
    load_kernels(kernels)
    return Stages.row(
        {each.__name__: address_of(each) for each in kernels if each.__name__ in Stages.members}
    )
