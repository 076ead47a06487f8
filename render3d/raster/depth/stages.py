"""Chooses and loads the kernels that a frame needs, so that a scene compiles only what it uses."""

import functools
from collections.abc import Set
from typing import Any

from numpy.typing import NDArray

from render3d.image.frame import Plane
from render3d.jit.kernels import KERNELS, kernel_named
from render3d.jit.loader import address_of, load_kernels
from render3d.pipeline.drawlist import DrawList, Triangles
from render3d.raster.depth.records.job import Stages


def load_stages(draw_list: DrawList, materials: NDArray[Any], planes: Set[Plane]) -> NDArray[Any]:
    faces, strokes, discs = len(materials), len(draw_list.strokes), len(draw_list.discs)
    translucent = draw_list.triangles.runs["translucent"].any()
    environment = draw_list.environment
    occluded = environment and environment.occluders and environment.occluders.sets

    def uses(flag: str) -> bool:
        return bool(materials[flag].any())

    needs: dict[str, object] = {
        "draw_tiles": True,
        "shade_queue": faces,
        "gather_irradiance": uses("lit"),
        "add_environment_irradiance": environment and not environment.source.only_reflected,
        "catch_shadows": uses("shadow_catcher"),
        "sample_visibility": occluded,
        "fill_visibility_grid": occluded,
        "find_visibility": occluded,
        "fill_floor_grid": occluded and environment and environment.floor,
        "smooth_floor_grid": occluded and environment and environment.floor,
        "voxelize": occluded,
        "splat_voxels": occluded,
        "convolve_panorama": occluded or (environment and uses("physical")),
        "shade_physical": uses("physical"),
        "reflect_light": uses("physical"),
        "read_specular": uses("has_specular"),
        "read_tangent_space": uses("has_slopes"),
        "read_anisotropy": uses("has_anisotropy"),
        "apply_iridescence": uses("has_iridescence"),
        "add_sheen": uses("has_sheen"),
        "add_clearcoat": uses("has_clearcoat"),
        "show_backdrop": uses("has_transmission"),
        "cover_behind_glass": uses("has_transmission"),
        "transmit": uses("has_transmission"),
        "blur_backdrop": uses("has_transmission"),
        "transmit_diffusely": uses("has_diffuse_transmission"),
        "cover_translucent": translucent,
        "cover_strokes": strokes,
        "set_up_surfaces": faces,
        "sample_map": uses("uv_sets"),
        "sample_shadows": draw_list.shadow_count,
        "cover_discs": discs,
        "cover_opaque": True,
        "set_up_batch": True,
        "bin_faces": True,
        "blend_layers": translucent or strokes or discs,
        "draw_solid_casters": draw_list.shadows,
        "build_pyramid": draw_list.shadows,
        "bin_strokes": strokes,
        "bin_discs": discs,
        "write_planes": planes or uses("refracts"),
        "collect_overexposure": "overexposure" in planes,
        "sort_bins": True,
    }
    return _addresses(tuple(name for name in KERNELS if needs.get(name)))


def load_alpha_stages(
    triangles: Triangles, materials: NDArray[Any], draw: str = "draw_shadow_tiles"
) -> NDArray[Any]:
    """For a kernel that draws tiles in which only alpha counts, such as those of a shadow map."""
    names = ["cover_opaque", "set_up_batch", "bin_faces", draw, "sort_bins"]
    if triangles.runs["translucent"].any():
        names += ["shade_queue", "cover_translucent", "set_up_surfaces"]
    return _addresses((*names, *["sample_map"] * bool(materials["uv_sets"].any())))


@functools.cache
def _addresses(names: tuple[str, ...]) -> NDArray[Any]:
    load_kernels(map(kernel_named, names))
    return Stages.row({name: address_of(kernel_named(name)) for name in names if name in Stages.members})
