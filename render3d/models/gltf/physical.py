"""The physical terms of a glTF material, with Khronos's extensions.

A part whose factor makes it do nothing is left out, and so its images are never decoded.
"""

import math
from collections.abc import Callable
from typing import TypeAlias

from render3d.image.texture import TextureMap
from render3d.models.gltf.json_object import JsonObject
from render3d.shading.material import (
    WHITE,
    Anisotropy,
    Clearcoat,
    DiffuseTransmission,
    Iridescence,
    Pbr,
    Rgb,
    Sheen,
    Specular,
    SpecularGlossiness,
    Transmission,
    Volume,
)

# The map that an object names under a key, if any.
MapReader: TypeAlias = Callable[[JsonObject, str], TextureMap | None]

SPECULAR_GLOSSINESS = "KHR_materials_pbrSpecularGlossiness"
BLACK: Rgb = (0.0, 0.0, 0.0)


def fraction(item: JsonObject, key: str, default: float) -> float:
    return min(max(item.number(key, default), 0), 1)


def rgb(item: JsonObject, key: str, default: Rgb, most: float = 1) -> Rgb:
    red, green, blue = (min(max(value, 0), most) for value in item.numbers(key, default))
    return red, green, blue


def read_pbr(material: JsonObject, read_map: MapReader) -> Pbr:
    def part(name: str) -> JsonObject:
        return material.extension(f"KHR_materials_{name}")

    # An empty object counts: all of this extension's keys have defaults.
    glossy = SPECULAR_GLOSSINESS in material.child("extensions")
    metal = material.child("pbrMetallicRoughness")
    gloss = _specular_glossiness(material.extension(SPECULAR_GLOSSINESS), read_map) if glossy else None
    transmission = _transmission(part("transmission"), part("dispersion"), read_map)
    scattering = _diffuse_transmission(part("diffuse_transmission"), read_map)
    ior = part("ior").number("ior", 1.5)
    return Pbr(
        metallic=0 if gloss else fraction(metal, "metallicFactor", 1),
        roughness=1 - gloss.glossiness if gloss else fraction(metal, "roughnessFactor", 1),
        metallic_roughness_map=None if gloss else read_map(metal, "metallicRoughnessTexture"),
        normal_map=read_map(material, "normalTexture"),
        normal_scale=material.child("normalTexture").number("scale", 1),
        occlusion_map=read_map(material, "occlusionTexture"),
        occlusion_strength=fraction(material.child("occlusionTexture"), "strength", 1),
        ior=ior and max(ior, 1),
        specular=None if gloss else _specular(part("specular"), read_map),
        specular_glossiness=gloss,
        clearcoat=_clearcoat(part("clearcoat"), read_map),
        sheen=_sheen(part("sheen"), read_map),
        iridescence=_iridescence(part("iridescence"), read_map),
        anisotropy=_anisotropy(part("anisotropy"), read_map),
        transmission=transmission,
        diffuse_transmission=scattering,
        volume=_volume(part("volume"), read_map) if transmission or scattering else None,
    )


def _specular_glossiness(item: JsonObject, read_map: MapReader) -> SpecularGlossiness:
    return SpecularGlossiness(
        rgb(item, "specularFactor", WHITE),
        fraction(item, "glossinessFactor", 1),
        read_map(item, "specularGlossinessTexture"),
    )


def _specular(item: JsonObject, read_map: MapReader) -> Specular | None:
    specular = Specular(
        fraction(item, "specularFactor", 1),
        rgb(item, "specularColorFactor", WHITE, most=math.inf),
        read_map(item, "specularTexture"),
        read_map(item, "specularColorTexture"),
    )
    return None if specular == Specular() else specular


def _clearcoat(item: JsonObject, read_map: MapReader) -> Clearcoat | None:
    if not (factor := fraction(item, "clearcoatFactor", 0)):
        return None
    return Clearcoat(
        factor,
        fraction(item, "clearcoatRoughnessFactor", 0),
        read_map(item, "clearcoatTexture"),
        read_map(item, "clearcoatRoughnessTexture"),
        read_map(item, "clearcoatNormalTexture"),
        item.child("clearcoatNormalTexture").number("scale", 1),
    )


def _sheen(item: JsonObject, read_map: MapReader) -> Sheen | None:
    if not any(color := rgb(item, "sheenColorFactor", BLACK)):
        return None
    return Sheen(
        color,
        fraction(item, "sheenRoughnessFactor", 0),
        read_map(item, "sheenColorTexture"),
        read_map(item, "sheenRoughnessTexture"),
    )


def _iridescence(item: JsonObject, read_map: MapReader) -> Iridescence | None:
    if not (factor := fraction(item, "iridescenceFactor", 0)):
        return None
    return Iridescence(
        factor,
        max(item.number("iridescenceIor", 1.3), 1),
        (
            max(item.number("iridescenceThicknessMinimum", 100), 0),
            max(item.number("iridescenceThicknessMaximum", 400), 0),
        ),
        read_map(item, "iridescenceTexture"),
        read_map(item, "iridescenceThicknessTexture"),
    )


def _anisotropy(item: JsonObject, read_map: MapReader) -> Anisotropy | None:
    if not (strength := fraction(item, "anisotropyStrength", 0)):
        return None
    rotation = math.degrees(item.number("anisotropyRotation", 0))
    return Anisotropy(strength, rotation, read_map(item, "anisotropyTexture"))


def _transmission(item: JsonObject, dispersion: JsonObject, read_map: MapReader) -> Transmission | None:
    if not (factor := fraction(item, "transmissionFactor", 0)):
        return None
    return Transmission(
        factor, read_map(item, "transmissionTexture"), max(dispersion.number("dispersion", 0), 0)
    )


def _diffuse_transmission(item: JsonObject, read_map: MapReader) -> DiffuseTransmission | None:
    if not (factor := fraction(item, "diffuseTransmissionFactor", 0)):
        return None
    return DiffuseTransmission(
        factor,
        rgb(item, "diffuseTransmissionColorFactor", WHITE),
        read_map(item, "diffuseTransmissionTexture"),
        read_map(item, "diffuseTransmissionColorTexture"),
    )


def _volume(item: JsonObject, read_map: MapReader) -> Volume | None:
    if (thickness := item.number("thicknessFactor", 0)) <= 0:
        return None
    # Exporters write the largest float for "no attenuation", which is past the limit on other numbers.
    distance = item.number("attenuationDistance", 0, bounded=False)
    return Volume(
        thickness,
        read_map(item, "thicknessTexture"),
        rgb(item, "attenuationColor", WHITE),
        distance if distance > 0 else math.inf,
    )
