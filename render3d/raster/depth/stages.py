"""Chooses and loads the kernels that a frame needs, so that a scene compiles only what it uses."""

import functools
from collections.abc import Sequence, Set
from typing import Any

from numpy.typing import NDArray

from render3d.image.frame import Plane
from render3d.jit.kernels import KERNELS, kernel_named
from render3d.jit.loader import address_of, load_kernels
from render3d.pipeline.drawlist import DrawList
from render3d.raster.depth.state import Stages


def load_stages(draw_list: DrawList, materials: Sequence[NDArray[Any]], planes: Set[Plane]) -> NDArray[Any]:
    """`materials` are those of each of its passes."""
    faces, strokes, discs = any(map(len, materials)), len(draw_list.strokes), len(draw_list.discs)
    translucent = any(triangles.runs["translucent"].any() for triangles in draw_list.passes)
    needs: dict[str, object] = {
        "draw_tiles": True,
        "shade_queue": faces,
        "light_physically": any(each["physical"].any() for each in materials),
        "cover_translucent": translucent,
        "cover_strokes": strokes,
        "set_up_surfaces": faces,
        "sample_map": any(each["uv_sets"].any() for each in materials),
        "sample_shadows": draw_list.shadow_count,
        "cover_discs": discs,
        "cover_opaque": True,
        "set_up_batch": True,
        "bin_faces": True,
        "blend_layers": translucent or strokes or discs,
        "draw_shadow_tiles": draw_list.shadows,
        "bin_strokes": strokes,
        "bin_discs": discs,
        "write_planes": planes,
        "collect_overexposure": "overexposure" in planes,
        "sort_bins": True,
    }
    return _addresses(tuple(name for name in KERNELS if needs.get(name)))


@functools.cache
def _addresses(names: tuple[str, ...]) -> NDArray[Any]:
    load_kernels(map(kernel_named, names))
    return Stages.row({name: address_of(kernel_named(name)) for name in names if name in Stages.members})
