"""The list of all kernels: the functions that are compiled, each with whatever it calls."""

from collections.abc import Callable
from importlib import import_module
from typing import TypeAlias

Kernel: TypeAlias = Callable[..., None]

# The module of each. The slowest to compile come first, so that compilers that take turns get even shares.
KERNELS = {
    "draw_tiles": "raster.depth.tiles",
    "shade_queue": "raster.depth.shade.shader",
    "shade_physical": "raster.depth.pbr.surface",
    "reflect_light": "raster.depth.pbr.reflection",
    "fill_visibility_grid": "raster.depth.occlusion.grid",
    "sample_visibility": "raster.depth.occlusion.grid",
    "find_visibility": "raster.depth.occlusion.visibility",
    "fill_floor_grid": "raster.depth.occlusion.floor",
    "smooth_floor_grid": "raster.depth.occlusion.floor",
    "voxelize": "raster.depth.occlusion.voxels",
    "splat_voxels": "raster.depth.occlusion.height_maps",
    "gather_irradiance": "raster.depth.shade.irradiance",
    "add_environment_irradiance": "raster.depth.shade.irradiance",
    "catch_shadows": "raster.depth.shade.irradiance",
    "read_specular": "raster.depth.pbr.reflectance",
    "apply_iridescence": "raster.depth.pbr.reflectance",
    "read_tangent_space": "raster.depth.pbr.tangent_space",
    "read_anisotropy": "raster.depth.pbr.tangent_space",
    "add_sheen": "raster.depth.pbr.coats",
    "add_clearcoat": "raster.depth.pbr.coats",
    "show_backdrop": "raster.depth.pbr.transmission",
    "transmit": "raster.depth.pbr.transmission",
    "transmit_diffusely": "raster.depth.pbr.transmission",
    "blur_backdrop": "raster.depth.pbr.backdrop",
    "cover_translucent": "raster.depth.composite.layers",
    "cover_strokes": "raster.depth.composite.strokes",
    "set_up_surfaces": "raster.depth.shade.surfaces",
    "sample_map": "raster.depth.shade.texturing",
    "sample_shadows": "raster.depth.shadows.sampling",
    "draw_solid_casters": "raster.depth.shadows.solids",
    "cover_discs": "raster.depth.composite.discs",
    "cover_behind_glass": "raster.depth.visibility.opaque",
    "cover_opaque": "raster.depth.visibility.opaque",
    "set_up_batch": "raster.depth.visibility.setup",
    "bin_faces": "raster.depth.visibility.binning",
    "blend_layers": "raster.depth.composite.blending",
    "draw_shadow_tiles": "raster.depth.shadows.tiles",
    "build_pyramid": "raster.depth.shadows.pyramid",
    "bin_strokes": "raster.depth.composite.strokes",
    "bin_discs": "raster.depth.composite.discs",
    "sort_bins": "raster.depth.visibility.binning",
    "find_faces": "raster.depth.passes.faces",
    "find_layers": "raster.depth.passes.layers",
    "find_marks": "raster.depth.passes.marks",
    "write_normals": "raster.depth.passes.values",
    "write_depths": "raster.depth.passes.values",
    "write_planes": "raster.depth.composite.planes",
    "collect_overexposure": "raster.depth.composite.planes",
    "convolve_panorama": "shading.ibl.prefilter",
    "convert_yuv": "image.moving.yuv",
    "write_yuv_planes": "output.formats.yuv",
    "unfilter_rows": "image.png_filters",
    "reduce_rows": "image.mipmaps",
    "draw_backdrop": "world.environment.backdrop",
    "fade_reflection": "post.reflection",
    "smear_frame": "post.motion.smear",
    "fade_trail": "post.trails.afterimage",
    "spread_layer": "post.defocus.layers",
    "finish_layers": "post.defocus.layers",
    "find_hidden": "post.defocus.hidden",
    "resample_light": "post.bloom",
    "add_glow": "post.glow",
}


def kernel_named(name: str) -> Kernel:
    """Imports its module, so that a scene imports only the kernels that it uses."""
    kernel: Kernel = getattr(import_module(f"render3d.{KERNELS[name]}"), name)
    return kernel
