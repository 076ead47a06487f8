"""Materials and textures, as the kernels read them."""

from collections.abc import Sequence

import numpy as np

from render3d.jit.lanes import Lanes
from render3d.jit.records import Record, inline, pointer, single

REPEAT, MIRROR, CLAMP = range(3)
BLEND_ALPHA, MASK_ALPHA, IGNORE_ALPHA = range(3)


class PackedTexture(Record):
    """A mipmapped texture whose levels each have a border of one texel, filled in as it wraps."""

    used: bool
    form: int  # as in image/texels.py
    texels: Lanes = pointer(np.int32)
    level_starts: Lanes = inline(np.int32, 16)
    bare_pixels: Lanes = pointer(np.int32)  # as in image/mipmaps.py
    bare_row_bits: int  # the indices of their rows are a power of two apart
    width: int
    height: int
    last_level: int
    wrap_u: int
    wrap_v: int
    nearest_enlarged: bool
    nearest_reduced: bool
    group: int  # that of its UV set
    transform: Lanes = inline(np.float32, 6)


class PackedLayers(Record):
    """A material's extensions. Fields are named for those of `shading/material.py`."""

    ior: float
    ior_spread: float  # from green to red and to blue
    specular_factor: float
    specular_color: Lanes = inline(np.float32, 3)
    glossiness: float  # -1 unless it takes the place of roughness
    clearcoat_factor: float
    clearcoat_roughness: float
    clearcoat_normal_scale: float
    sheen_color: Lanes = inline(np.float32, 3)
    sheen_roughness: float
    iridescence_factor: float
    iridescence_ior: float
    iridescence_thickness: Lanes = inline(np.float32, 2)
    anisotropy_strength: float
    anisotropy_cosine: float
    anisotropy_sine: float
    transmission_factor: float
    diffuse_transmission_factor: float
    diffuse_transmission_color: Lanes = inline(np.float32, 3)
    volume_thickness: float
    absorption: Lanes = inline(np.float32, 3)  # over a world unit
    specular_map: PackedTexture = single(PackedTexture)
    specular_color_map: PackedTexture = single(PackedTexture)
    clearcoat_map: PackedTexture = single(PackedTexture)
    clearcoat_roughness_map: PackedTexture = single(PackedTexture)
    clearcoat_normal_map: PackedTexture = single(PackedTexture)
    sheen_color_map: PackedTexture = single(PackedTexture)
    sheen_roughness_map: PackedTexture = single(PackedTexture)
    iridescence_map: PackedTexture = single(PackedTexture)
    iridescence_thickness_map: PackedTexture = single(PackedTexture)
    anisotropy_map: PackedTexture = single(PackedTexture)
    transmission_map: PackedTexture = single(PackedTexture)
    diffuse_transmission_map: PackedTexture = single(PackedTexture)
    diffuse_transmission_color_map: PackedTexture = single(PackedTexture)
    volume_thickness_map: PackedTexture = single(PackedTexture)


class PackedMaterial(Record):
    """A material."""

    lit: bool
    flat: bool
    affine: bool
    additive: bool
    alpha_mode: int
    alpha_cutoff: float
    shadow_catcher: bool
    uv_sets: int
    glows: bool
    emissive: Lanes = inline(np.float32, 3)
    physical: bool
    metallic: float
    roughness: float
    reflectance: float  # of the dielectric, head on
    grazing: float
    normal_scale: float
    occlusion_strength: float
    has_specular: bool
    has_clearcoat: bool
    has_sheen: bool
    has_iridescence: bool
    has_anisotropy: bool
    has_transmission: bool
    has_diffuse_transmission: bool
    refracts: bool
    backdrop: int  # which of the job's it shows
    has_slopes: bool  # its stages read the group of that name
    layers: Sequence[PackedLayers] = pointer(PackedLayers)  # one, if it has any of those
    color_map: PackedTexture = single(PackedTexture)
    emissive_map: PackedTexture = single(PackedTexture)
    metallic_roughness_map: PackedTexture = single(PackedTexture)
    normal_map: PackedTexture = single(PackedTexture)
    occlusion_map: PackedTexture = single(PackedTexture)
