"""Khronos's material extensions, against the names and defaults in their specifications."""

import math
from dataclasses import replace

import pytest

from render3d.shading import material as parts
from tests.models.writing import Gltf, png


@pytest.fixture
def read(load):
    """The material with these extensions, and its maps as the grey levels that stood for them."""

    def material(**extensions):
        gltf = Gltf()
        for fields in extensions.values():
            for key in [key for key in fields if key.endswith("Texture")]:
                fields[key] = {"index": gltf.texture(png([fields[key]]))}
        named = {f"KHR_materials_{name}": fields for name, fields in extensions.items()}
        gltf["extensionsRequired"] = gltf["extensionsUsed"] = list(named)
        gltf.add("nodes", mesh=gltf.mesh(material=gltf.add("materials", extensions=named)))
        found = load("a.glb", gltf.glb(), strict=True).surfaces[0].material
        return found.pbr, {path: each.texture.pixels[0, 0, 0] for path, each in found.maps.items()}

    return material


def test_every_factor(read):
    pbr, _ = read(
        ior={"ior": 2.4},
        specular={"specularFactor": 0.5, "specularColorFactor": [2, 1, 0]},
        clearcoat={"clearcoatFactor": 0.9, "clearcoatRoughnessFactor": 0.1},
        sheen={"sheenColorFactor": [0, 0, 1], "sheenRoughnessFactor": 0.3},
        iridescence={
            "iridescenceFactor": 0.7,
            "iridescenceIor": 1.8,
            "iridescenceThicknessMinimum": 500,
            "iridescenceThicknessMaximum": 50,
        },
        anisotropy={"anisotropyStrength": 0.6, "anisotropyRotation": math.pi / 2},
        transmission={"transmissionFactor": 0.8},
        dispersion={"dispersion": 5},
        diffuse_transmission={"diffuseTransmissionFactor": 0.2, "diffuseTransmissionColorFactor": [0, 1, 0]},
        volume={"thicknessFactor": 3, "attenuationColor": [1, 0.5, 0], "attenuationDistance": 4},
    )
    assert pbr == parts.Pbr(
        metallic=1,
        ior=2.4,
        specular=parts.Specular(0.5, (2, 1, 0)),
        clearcoat=parts.Clearcoat(0.9, 0.1),
        sheen=parts.Sheen((0, 0, 1), 0.3),
        iridescence=parts.Iridescence(0.7, 1.8, (500, 50)),
        anisotropy=parts.Anisotropy(0.6, 90),
        transmission=parts.Transmission(0.8, dispersion=5),
        diffuse_transmission=parts.DiffuseTransmission(0.2, (0, 1, 0)),
        volume=parts.Volume(3, None, (1, 0.5, 0), 4),
    )


def test_every_map(read):
    _, maps = read(
        specular={"specularTexture": 1, "specularColorTexture": 2},
        clearcoat={
            "clearcoatFactor": 1,
            "clearcoatTexture": 3,
            "clearcoatRoughnessTexture": 4,
            "clearcoatNormalTexture": 5,
        },
        sheen={"sheenColorFactor": [1, 1, 1], "sheenColorTexture": 6, "sheenRoughnessTexture": 7},
        iridescence={"iridescenceFactor": 1, "iridescenceTexture": 8, "iridescenceThicknessTexture": 9},
        anisotropy={"anisotropyStrength": 1, "anisotropyTexture": 10},
        transmission={"transmissionFactor": 1, "transmissionTexture": 11},
        diffuse_transmission={
            "diffuseTransmissionFactor": 1,
            "diffuseTransmissionTexture": 12,
            "diffuseTransmissionColorTexture": 13,
        },
        volume={"thicknessFactor": 1, "thicknessTexture": 14},
    )
    paths = """specular.map specular.color_map clearcoat.map clearcoat.roughness_map clearcoat.normal_map
        sheen.color_map sheen.roughness_map iridescence.map iridescence.thickness_map anisotropy.map
        transmission.map diffuse_transmission.map diffuse_transmission.color_map volume.thickness_map"""
    assert maps == {f"pbr.{path}": level for level, path in enumerate(paths.split(), 1)}


def test_parts_that_do_nothing_are_left_out(read):
    idle = {name: {} for name in ("ior", "specular", "sheen", "iridescence", "anisotropy", "transmission")}
    pbr, maps = read(clearcoat={"clearcoatTexture": 1}, volume={"thicknessFactor": 1}, **idle)
    assert (pbr, maps) == (parts.Pbr(metallic=1), {})


@pytest.mark.parametrize("distance", [{}, {"attenuationDistance": 3.4028235e38}])
def test_a_volume_without_attenuation(read, distance):
    pbr, _ = read(transmission={"transmissionFactor": 1}, volume={"thicknessFactor": 1} | distance)
    assert pbr.volume.attenuation_distance == math.inf


def test_specular_glossiness(read):
    gold = {"diffuseFactor": [0, 0, 0, 1], "specularFactor": [1, 0.77, 0.34], "glossinessFactor": 0.75}
    pbr, maps = read(pbrSpecularGlossiness=gold | {"specularGlossinessTexture": 1, "diffuseTexture": 2})
    assert replace(pbr.specular_glossiness, color_map=None) == parts.SpecularGlossiness((1, 0.77, 0.34), 0.75)
    assert maps == {"pbr.specular_glossiness.color_map": 1, "color_map": 2}
    assert read(pbrSpecularGlossiness={})[0].specular_glossiness == parts.SpecularGlossiness((1, 1, 1), 1)


def test_a_rough_dielectric_and_the_default_material_are_still_physical(load):
    gltf = Gltf()
    gltf.add(
        "nodes", mesh=gltf.mesh(material=gltf.add("materials", pbrMetallicRoughness={"metallicFactor": 0}))
    )
    gltf.add("nodes", mesh=gltf.mesh())
    assert [each.material.pbr for each in load("a.glb", gltf.glb()).surfaces] == [parts.Pbr()] * 2
