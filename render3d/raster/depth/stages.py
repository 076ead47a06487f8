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


def load_stages(
    draw_list: DrawList, materials: NDArray[Any], planes: Set[Plane], traced: bool
) -> NDArray[Any]:
    faces, strokes, discs = len(materials), len(draw_list.strokes), len(draw_list.discs)
    translucent = draw_list.triangles.runs["translucent"].any()
    environment = draw_list.environment
    peeled = materials["has_transmission"].any() and not traced
    occluded = environment and environment.occluders and environment.occluders.sets

    def uses(flag: str) -> bool:
        return any(materials[flag].tolist())

    needs: dict[str, object] = {
        "draw_tiles": True,
        "shade_queue": faces,
        "read_traced_light": traced,
        "gather_irradiance": uses("lit") and not traced,
        **material_stages(materials),
        "add_environment_irradiance": environment and not environment.source.only_reflected,
        "catch_shadows": uses("shadow_catcher") and not traced,
        "sample_visibility": occluded,
        "fill_visibility_grid": occluded,
        "find_visibility": occluded,
        "fill_floor_grid": occluded and environment and environment.floor,
        "finish_floor_grid": occluded and environment and environment.floor,
        "smooth_visibility": occluded and environment and environment.floor,
        "voxelize": occluded,
        "splat_voxels": occluded,
        "draw_silhouettes": occluded and environment and environment.floor,
        "convolve_panorama": occluded or (environment and uses("physical")),
        "shade_physical": uses("physical"),
        "reflect_light": uses("physical"),
        "add_sheen": uses("has_sheen"),
        "add_clearcoat": uses("has_clearcoat"),
        "show_backdrop": uses("has_transmission"),
        "cover_behind_glass": peeled,
        "transmit": peeled,
        "blur_backdrop": peeled,
        "transmit_diffusely": uses("has_diffuse_transmission"),
        "cover_translucent": translucent,
        "cover_strokes": strokes,
        "set_up_surfaces": faces,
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
    return stage_addresses(tuple(name for name in KERNELS if needs.get(name)))


def material_stages(materials: NDArray[Any]) -> dict[str, bool]:
    """The stages that only read materials, and whether these need each."""
    flags = {
        "sample_map": "uv_sets",
        "read_specular": "has_specular",
        "read_tangent_space": "has_slopes",
        "read_anisotropy": "has_anisotropy",
        "apply_iridescence": "has_iridescence",
    }
    return {name: any(materials[flag].tolist()) for name, flag in flags.items()}


def load_alpha_stages(
    triangles: Triangles, materials: NDArray[Any], draw: str = "draw_shadow_tiles"
) -> NDArray[Any]:
    """For a kernel that draws tiles in which only alpha counts, such as those of a shadow map."""
    names = ["cover_opaque", "set_up_batch", "bin_faces", draw, "sort_bins"]
    if triangles.runs["translucent"].any():
        names += ["shade_queue", "cover_translucent", "set_up_surfaces"]
    return stage_addresses((*names, *["sample_map"] * bool(materials["uv_sets"].any())))


@functools.cache
def stage_addresses(names: tuple[str, ...]) -> NDArray[Any]:
    load_kernels(map(kernel_named, names))
    return Stages.row({name: address_of(kernel_named(name)) for name in names if name in Stages.members})
