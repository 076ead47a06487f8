"""Packs materials for the kernels, once each."""

import threading
from collections.abc import Callable, Sequence
from typing import Any, Literal
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from render3d.numeric.arrays import Floats
from render3d.numeric.elementary import log
from render3d.numeric.portable import sincos
from render3d.raster.depth.records.materials import (
    BLEND_ALPHA,
    IGNORE_ALPHA,
    MASK_ALPHA,
    PackedLayers,
    PackedMaterial,
)
from render3d.raster.depth.textures import pack_texture
from render3d.shading.albedo_tables import ggx_albedo, sheen_albedo
from render3d.shading.material import WHITE, Material, Pbr
from render3d.shading.microfacet import schlick_weight

_ALPHA_MODES = {"blend": BLEND_ALPHA, "mask": MASK_ALPHA, "opaque": IGNORE_ALPHA}
_LAYERS = (
    "specular",
    "clearcoat",
    "sheen",
    "iridescence",
    "anisotropy",
    "transmission",
    "diffuse_transmission",
)
_COLOR_MAPS = ("color_map", "emissive_map")  # the ends of their names
_ALPHA_DATA = (
    "specular_map",
    "specular_glossiness_color_map",
    "sheen_roughness_map",
    "diffuse_transmission_map",
)
_DENSEST = 1000.0  # stands for an infinite ior


class _Rows(bytes):
    """Packed materials, which keep alive the layers that they point to."""

    kept: object


_materials: WeakKeyDictionary[Material, _Rows] = WeakKeyDictionary()
_lock = threading.Lock()


def pack_materials(materials: Sequence[Material]) -> NDArray[Any]:
    with _lock:
        rows = [_materials.get(each) or _materials.setdefault(each, _packed(each)) for each in materials]
    joined = _Rows(b"".join(rows))
    joined.kept = rows
    return np.frombuffer(joined, PackedMaterial.dtype)


def albedo_fields(
    materials: NDArray[Any], fresnel: Callable[[Floats], Floats] = schlick_weight
) -> dict[str, Any]:
    """Those of a Job: the tables that packed materials need."""
    fields = {"ggx_albedo": ggx_albedo(fresnel)} if materials["physical"].any() else {}
    return fields | ({"sheen_albedo": sheen_albedo()} if materials["has_sheen"].any() else {})


def for_traced_light(materials: NDArray[Any], has_glass: bool) -> NDArray[Any]:
    """Without the terms that the tracer has dealt with."""
    plain = materials.copy()
    for flag in ("physical", "refracts", "has_slopes", *(f"has_{name}" for name in _LAYERS)):
        plain[flag] = False
    # A pixel's light is of all that it shows, so a fragment beside glass has a share of what shows through.
    plain["has_transmission"] = has_glass * plain["lit"] * (1 - plain["shadow_catcher"])
    return plain


def smoothest_roughness(materials: Sequence[Material]) -> float:
    """The lowest roughness at which any of them may mirror the environment."""
    smoothest = 1.0
    for pbr in (each.pbr for each in materials if each.pbr and each.shading != "unlit"):
        varies = pbr.metallic_roughness_map or pbr.specular_glossiness or pbr.clearcoat
        smoothest = min(smoothest, 0.0 if varies else max(pbr.roughness - 0.01, 0.0))
    return smoothest


@np.errstate(over="ignore")
def _packed(material: Material) -> _Rows:
    lit = material.shading != "unlit" or material.shadow_catcher
    pbr = material.pbr if lit and not material.shadow_catcher else None
    maps = {
        path.removeprefix("pbr.").replace(".", "_"): image
        for path, image in material.maps.items()
        if pbr or not path.startswith("pbr.")
    }
    values: dict[str, Any] = {
        "lit": lit,
        "flat": material.shading == "flat",
        "affine": material.mapping == "affine",
        "additive": material.blend == "add",
        "alpha_mode": _ALPHA_MODES[material.alpha_mode],
        # An alpha of exactly the cutoff shows, despite rounding.
        "alpha_cutoff": material.alpha_cutoff - 1e-5,
        "shadow_catcher": material.shadow_catcher,
        "uv_sets": max(
            (min(each.uv_set, 1) + 1 for each in maps.values()), default=bool(pbr and pbr.anisotropy)
        ),
        "glows": any(material.emissive),
        "emissive": np.minimum(material.emissive, 1e15),
    }
    for name, image in maps.items():
        alpha: Literal["ignored", "coverage", "data"] = "data" if name in _ALPHA_DATA else "ignored"
        if name == "color_map" and material.alpha_mode != "opaque":
            alpha = "coverage"
        values[name.replace("_glossiness", "")] = pack_texture(image, name.endswith(_COLOR_MAPS), alpha)
    if pbr:
        values |= _physical_values(pbr)
    layers = None
    if any(values.get(f"has_{name}") for name in _LAYERS):
        layers = values["layers"] = PackedLayers.row(_own(values, PackedLayers))
    rows = _Rows(PackedMaterial.row(_own(values, PackedMaterial)).tobytes())
    rows.kept = layers
    return rows


def _own(values: dict[str, Any], record: type[PackedMaterial | PackedLayers]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if name in record.members}


def _physical_values(pbr: Pbr) -> dict[str, Any]:
    """The fields of PackedMaterial and PackedLayers, but for maps."""
    ior = min(max(pbr.ior or _DENSEST, 1.0), _DENSEST)
    values: dict[str, Any] = {
        "physical": True,
        "metallic": pbr.metallic,
        "roughness": pbr.roughness,
        "normal_scale": pbr.normal_scale,
        "occlusion_strength": pbr.occlusion_strength,
        "reflectance": (ior - 1) * (ior - 1) / ((ior + 1) * (ior + 1)),
        "grazing": min(ior - 1, 0.05) * 20,  # between two media alike there is no surface to reflect
        "ior": ior,
        "glossiness": -1,
        "has_slopes": bool(
            pbr.normal_map
            or pbr.anisotropy
            or pbr.transmission
            or pbr.diffuse_transmission
            or (pbr.clearcoat and pbr.clearcoat.normal_map)
        ),
    }
    for name in _LAYERS:
        if layer := getattr(pbr, name):
            values[f"has_{name}"] = True
            values |= {
                f"{name}_{key}": value for key, value in vars(layer).items() if not key.endswith("map")
            }
    if gloss := pbr.specular_glossiness:
        values |= {"has_specular": True, "metallic": 0, "reflectance": 1, "grazing": 1, "specular_factor": 1}
        values |= {"specular_color": gloss.color, "glossiness": gloss.glossiness}
    if pbr.anisotropy:
        values["anisotropy_sine"], values["anisotropy_cosine"] = sincos(pbr.anisotropy.rotation)
    if (volume := pbr.volume) and volume.thickness > 0:
        values |= {"volume_thickness": volume.thickness, "refracts": bool(pbr.transmission) and ior > 1}
        values["ior_spread"] = (ior - 1) * 0.025 * pbr.transmission.dispersion if pbr.transmission else 0
        if volume.attenuation_color != WHITE:
            loss = -log(np.clip(volume.attenuation_color, 1e-9, 1))
            values["absorption"] = np.minimum(loss / max(volume.attenuation_distance, 1e-30), 1e30)
    return values
