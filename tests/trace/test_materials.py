"""White furnaces, and the laws of Snell, Beer and Fresnel."""

import numpy as np
import pytest

from render3d.shading import material as parts
from render3d.shading.material import WHITE, Pbr
from tests.raster.depth.pbr.physical import sky
from tests.trace.photos import (
    FLOOR,
    GLASS,
    MIRROR,
    SUN,
    centers,
    draw,
    draw_changed,
    from_above,
    from_front,
    linear,
    scene,
    unlit,
)

CLEAR, SOLID = parts.Transmission(1), parts.Volume(1)
LOSSLESS = {
    "matte": None,
    "mirror": Pbr(1, 0),
    "satin metal": Pbr(1, 0.5),
    "rough metal": Pbr(1, 1),
    "half metal": Pbr(0.5, 0.4),
    "polished dielectric": Pbr(0, 0),
    "rough dielectric": Pbr(0, 0.7),
    "dense dielectric": Pbr(0, 0.3, ior=2.4),
    "weak specular": Pbr(0, 0.3, specular=parts.Specular(0.3)),
    "clearcoat": Pbr(0, 0.8, clearcoat=parts.Clearcoat(1)),
    "rough clearcoat on metal": Pbr(1, 0.3, clearcoat=parts.Clearcoat(0.6, 0.5)),
    "sheen": Pbr(0, 1, sheen=parts.Sheen(WHITE, 0.5)),
    "tight sheen": Pbr(0, 1, sheen=parts.Sheen(WHITE, 0.15)),
    "iridescent metal": Pbr(1, 0.2, iridescence=parts.Iridescence(1)),
    "iridescent dielectric": Pbr(0, 0.2, iridescence=parts.Iridescence(1)),
    "brushed metal": Pbr(1, 0.3, anisotropy=parts.Anisotropy(0.6)),
    "fully brushed metal": Pbr(1, 0.2, anisotropy=parts.Anisotropy(1, 30)),
    "thin glass": Pbr(0, 0, transmission=CLEAR),
    "thin rough glass": Pbr(0, 0.5, transmission=CLEAR),
    "half glass": Pbr(0, 0.2, transmission=parts.Transmission(0.5)),
    "solid glass": Pbr(0, 0, transmission=CLEAR, volume=SOLID),
    "solid rough glass": Pbr(0, 0.5, transmission=CLEAR, volume=SOLID),
    "diamond": Pbr(0, 0, ior=2.42, transmission=CLEAR, volume=SOLID),
    "dispersive glass": Pbr(0, 0, transmission=parts.Transmission(1, dispersion=3), volume=SOLID),
    "leaf": Pbr(0, 0.6, diffuse_transmission=parts.DiffuseTransmission(0.5)),
    "specular-glossiness": Pbr(specular_glossiness=parts.SpecularGlossiness((0.3, 0.3, 0.3), 0.6)),
}
BALL = {"type": "sphere", "material": {"color": "white"}}
RADIUS = np.hypot(*np.meshgrid(centers(32, 2), centers(32, 2)))


@pytest.mark.parametrize("name", LOSSLESS)
def test_a_white_ball_vanishes_in_a_furnace(name):
    furnace = scene(BALL, camera=from_front(1), background="#bcbcbc", paths=64)
    light = linear(draw_changed(furnace, sky(lambda way: 0 * way + 0.5), pbr=LOSSLESS[name])) / 0.5
    for ring in (RADIUS < 0.5, (RADIUS > 0.5) & (RADIUS < 0.75), (RADIUS > 0.75) & (RADIUS < 0.93)):
        np.testing.assert_allclose(
            light[ring].mean(axis=0), 1, atol=0.08 if name == "fully brushed metal" else 0.04
        )


@pytest.mark.parametrize("material", [{}, MIRROR | {"roughness": 0.6}], ids=["matte", "metal"])
def test_bounces_in_a_white_corner_lose_nothing(material):
    wall = {
        "type": "box",
        "size": [1, 2, 6],
        "position": [-0.6, 1, 0],
        "material": {"color": "white"} | material,
    }
    furnace = scene(FLOOR, wall, camera=from_above(0.2), paths=64)
    assert linear(draw_changed(furnace, sky(lambda way: 0 * way + 0.5))).mean() == pytest.approx(
        0.5, rel=0.03
    )


@pytest.mark.parametrize("ior", [1.33, 1.5, 2.42])
def test_a_tilted_slab_shifts_an_edge_by_snells_law(ior):
    slab = {"type": "box", "size": [6, 6, 1], "rotation": [0, 45, 0], "material": GLASS | {"ior": ior}}
    half = {"type": "plane", "size": 20, "position": [10, 0, -4], "material": unlit("white")}
    source = scene(slab, half, camera=from_front(1 / 16), size=[128, 4], lights=[], paths=32)
    row = linear(draw(source)).mean(axis=(0, 2))
    # The slab's right side leans away, so rays are bent to the left.
    refraction = np.arcsin(np.sin(np.pi / 4) / ior)
    shift = np.sin(np.pi / 4 - refraction) / np.cos(refraction)
    assert centers(128, 2)[np.argmax(row > 0.3)] == pytest.approx(shift, abs=0.02)


def test_a_thin_pane_shifts_nothing():
    pane = {"type": "box", "size": [6, 6, 1], "rotation": [0, 45, 0], "material": GLASS | {"thickness": 0}}
    half = {"type": "plane", "size": 20, "position": [10, 0, -4], "material": unlit("white")}
    row = linear(draw(scene(pane, half, camera=from_front(1), lights=[]))).mean(axis=(0, 2))
    assert np.argmax(row > 0.3) == 16


@pytest.mark.parametrize("depth", [0.25, 1, 2])
def test_solid_glass_and_its_shadow_absorb_by_beers_law(depth):
    color = np.array([0.8, 0.5, 0.3])
    tinted = Pbr(0, 0, ior=1, transmission=CLEAR, volume=parts.Volume(7, None, tuple(color), 1))
    slab = {"type": "box", "size": [9, depth, 9], "position": [0, 2, 0], "material": GLASS}
    dark = FLOOR | {"size": 0.2}  # small, so that it gets next to none of its own light back
    seen = scene(slab, camera=from_above(1, 5), lights=[], background="white")
    shadow = scene(slab, dark, camera=from_above(0.1), lights=[SUN])
    for source in (seen, shadow):
        light = linear(draw_changed(source, pbr=tinted)).mean(axis=(0, 1))
        np.testing.assert_allclose(light, color**depth, rtol=0.03)


@pytest.mark.parametrize("degrees", [0, 45, 60, 75])
def test_black_glaze_mirrors_by_fresnels_equations(degrees):
    glaze = {
        "type": "plane",
        "size": 9,
        "rotation": [0, degrees, 0],
        "material": {"color": "black", "roughness": 0},
    }
    light = linear(draw_changed(scene(glaze, camera=from_front(0.5)), sky(lambda way: 0 * way + 1)))
    outer, inner = np.cos(np.radians(degrees)), np.sqrt(1 - (np.sin(np.radians(degrees)) / 1.5) ** 2)
    across, along = (
        (outer - 1.5 * inner) / (outer + 1.5 * inner),
        (1.5 * outer - inner) / (1.5 * outer + inner),
    )
    assert light.mean() == pytest.approx((across**2 + along**2) / 2, rel=0.04, abs=0.003)


def test_a_slab_passes_what_its_two_faces_do_not_reflect():
    slab = {"type": "box", "size": [9, 9, 1], "material": GLASS}
    wall = {"type": "plane", "size": 9, "position": [0, 0, -2], "material": unlit("white")}
    light = linear(draw(scene(slab, wall, camera=from_front(1), lights=[])))
    assert light.mean() == pytest.approx((1 - 0.04) / (1 + 0.04), abs=0.01)


@pytest.mark.parametrize("far", [6, 600])
def test_a_polished_mirror_keeps_a_distant_edge_sharp(far):
    half = {"type": "plane", "size": 20, "position": [10, 0, far], "material": unlit("white")}
    mirror = {"type": "plane", "size": 9, "material": MIRROR}
    row = linear(draw(scene(mirror, half, camera=from_front(1), lights=[]))).mean(axis=(0, 2))
    np.testing.assert_allclose(row, centers(32, 1) > 0, atol=0.02)
