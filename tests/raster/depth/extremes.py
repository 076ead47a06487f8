"""Feeds the kernels extreme input: `NUMBA_BOUNDSCHECK=1 python -m tests.raster.depth.extremes EXAMPLES`."""

import contextlib
import math
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

import render3d
from render3d.geometry.mesh import Mesh, MeshSet
from render3d.geometry.transforms import placement
from render3d.image.panorama import Panorama
from render3d.image.texture import Texture, TextureMap
from render3d.numeric.scratch import Scratch
from render3d.pipeline.build import build_draw_list
from render3d.primitives import Discs, Instances, Lines
from render3d.raster.depth.draw import rasterize
from render3d.shading import material as parts
from render3d.shading.ibl.builtin import built_in_panorama
from render3d.shading.material import Edges, Material, Pbr
from render3d.snapshot import Camera, Environment, Fog, Ground, Light, Snapshot
from tests.raster.drawing import save_image

EXTREME = (0, 1, 1e-300, 1e-40, 1e-30, 1e-12, 1e-5, 1e5, 2.0**31, 1e12, 1e30)
NOT_FINITE = (1e39, 1e99, 1e308, math.inf, math.nan)
SIZES = ((1, 1), (7, 5), (33, 17), (64, 32), (131, 70), (2100, 2), (3, 300))
SCRATCH = Scratch()  # shared, as a worker's is, so that it holds what earlier frames left


class Dice:
    """Mostly ordinary values, so that there is something in view for the extreme ones to spoil."""

    def __init__(self, seed, wildness, extremes):
        self.random, self.wildness, self.extremes = np.random.default_rng(seed), wildness, extremes

    def pick(self, *choices):
        return choices[self.random.integers(len(choices))]

    def numbers(self, *shape):
        wild = self.random.choice(self.extremes, shape) * self.random.choice([-1, 1], shape)
        plain = self.random.integers(-8, 9, shape) / 4 if self.pick(0, 1) else self.random.normal(size=shape)
        return np.where(self.random.random(shape) < self.wildness, wild, plain)

    def positive(self, times=1):
        return min(abs(float(self.numbers())) * times, max(self.extremes)) or 1.0

    def colors(self, count):
        return np.minimum(self.random.random((count, 4)) * self.pick(1, (1, 1, 1, 1e9)), 1)


def texture_map(dice):
    pixels = dice.random.integers(0, 256, (dice.pick(1, 2, 5, 16), dice.pick(1, 3, 8, 37), 4), np.uint8)
    pixels[..., 3] |= dice.pick(0, 255)
    wrap = tuple(dice.pick("repeat", "clamp", "mirror") for _ in "uv")
    reading = dice.pick("linear", "nearest"), dice.pick(0, 1, 2), tuple(dice.numbers(6))
    min_filter = dice.pick("mipmap", "mipmap", "linear", "nearest")
    return dice.pick(None, TextureMap(Texture(pixels), wrap, *reading, min_filter))


def extensions(dice):
    def some_map():
        return dice.pick(None, texture_map(dice))

    tint = tuple(dice.random.random(3).round(1))
    every = {
        "ior": dice.pick(0, 1, 1 + dice.positive()),
        "specular": parts.Specular(1, (dice.positive(), 1, 0), some_map(), some_map()),
        "specular_glossiness": parts.SpecularGlossiness(tint, 1, some_map()),
        "clearcoat": parts.Clearcoat(1, 0, normal_map=some_map(), normal_scale=dice.positive()),
        "sheen": parts.Sheen(tint, dice.pick(0, 1), roughness_map=some_map()),
        "iridescence": parts.Iridescence(
            1, 1 + dice.positive(), (0, dice.positive(400)), thickness_map=some_map()
        ),
        "anisotropy": parts.Anisotropy(1, float(dice.numbers()), some_map()),
        "transmission": parts.Transmission(1, some_map(), dice.pick(0, dice.positive())),
        "diffuse_transmission": parts.DiffuseTransmission(0.5, tint),
        "volume": parts.Volume(dice.positive(), None, tint, dice.positive()),
    }
    return {name: value for name, value in every.items() if dice.pick(True, False)}


def surroundings(dice, axes):
    """A snapshot's environment, and the keys that go with it."""
    light = np.minimum(np.nan_to_num(np.abs(dice.numbers(dice.pick(1, 4, 9), dice.pick(1, 8), 3))), 1e12)
    panorama = dice.pick(
        built_in_panorama("studio"), built_in_panorama("sunset"), Panorama(light.astype("f4"))
    )
    environment = Environment(panorama, dice.pick(np.eye(3), axes), np.full(3, min(dice.positive(), 1e12)))
    ground = dice.pick(None, Ground(np.array([0.0, 1.0, 0.0]), float(dice.numbers())))
    return dice.pick({}, {"environment": environment, "ground": ground, "tone": "neutral", "exposure": 2.0})


def material(dice):
    maps = texture_map(dice), texture_map(dice), dice.positive(), texture_map(dice)
    return Material(
        shading=dice.pick("smooth", "flat", "unlit"),
        color_map=texture_map(dice),
        mapping=dice.pick("perspective", "affine"),
        double_sided=dice.pick(True, True, False),
        blend=dice.pick("normal", "normal", "add"),
        alpha_mode=dice.pick("blend", "mask", "opaque"),
        pbr=dice.pick(None, Pbr(dice.pick(0, 1), dice.pick(0, 0.5), *maps, **extensions(dice))),
        emissive=(dice.pick(0, dice.positive()), 0, 0),
        emissive_map=texture_map(dice),
        edges=dice.pick(None, None, Edges((1, 0, 0, 1), dice.positive(), dice.pick("creases", "all"))),
        shadow_catcher=dice.pick(False, False, False, True),
    )


def instances(dice):
    def part(vertices):
        return Mesh(
            dice.numbers(vertices, 3),
            dice.random.integers(0, vertices, (dice.pick(0, 1, 6, 40), 3)),
            dice.pick(None, dice.numbers(vertices, 3)),
            dice.pick(None, dice.numbers(vertices, 2), dice.numbers(vertices, 4)),
            dice.pick(None, dice.colors(vertices)),
        )

    count = dice.pick(1, 2, 5)
    matrix = placement(dice.numbers(count, 3), 90 * dice.numbers(count, 3), dice.numbers(count, 3))
    chosen, materials, order = dice.random.integers(0, 2, (3, count))
    meshes = MeshSet.pack([part(dice.pick(1, 3, 4)), part(12)])
    looks = [material(dice), material(dice)]
    return Instances(meshes, looks, chosen, materials, matrix, dice.colors(count), order)


def snapshot(dice):
    (width, height), count = dice.pick(*SIZES), dice.pick(0, 1, 9)
    order, sizes = dice.random.integers(0, 3, count), np.abs(dice.numbers(count))
    points, flags = dice.numbers(count + 1, 3), (dice.pick(False, True), dice.pick(False, True))
    marks = [
        Discs(dice.numbers(count, 3), sizes, dice.colors(count), order, *flags),
        Lines(points[:-1], points[1:], 3 * sizes, dice.colors(count), order, np.arange(count) - 1, flags[0]),
    ]
    axes = placement(rotation=dice.pick(0, 20 * dice.numbers(3)))[:, :3] * [[1], [1], [-1]]
    near = dice.pick(None, None, dice.positive())
    far = dice.pick(None, None, (near or 0) + dice.positive(8))
    position = dice.numbers(3) + np.array([0, 0, dice.pick(0, 4)])
    zoom = max(dice.positive(30), 1e-30)  # as a scene's lens is
    camera = Camera(position, axes, zoom, dice.pick(False, False, True), near, far)
    down = placement(rotation=90 * dice.numbers(3))[:, 1]
    lights = [
        Light("ambient", np.abs(dice.numbers(3))),
        Light(
            dice.pick("point", "spot"),
            np.ones(3),
            dice.numbers(3),
            dice.pick(None, dice.positive()),
            dice.pick(False, False, False, True),
            dice.pick(0, dice.positive(0.2)),
            dice.pick(None, down),
            (0, min(dice.positive(40), 90)),
            dice.pick(False, True),
        ),
        Light("sun", np.ones(3), down, None, dice.pick(False, True), min(dice.pick(0, dice.positive(9)), 90)),
    ]
    shape = dice.pick((1, 1, 4), (height, 1, 4), (height, width, 4))
    background = Texture(dice.random.integers(0, 256, shape, np.uint8))
    fog = dice.pick(None, Fog(np.ones(3), 0, dice.positive(5)))
    solids = [instances(dice) for _ in range(dice.pick(1, 2))]
    return Snapshot(
        (width, height),
        camera,
        background,
        solids + marks,
        lights[dice.pick(0, 2, 3) :],
        fog,
        **surroundings(dice, axes),
    )


def crowd(dice):
    """Fills a tile's lists: a face for each sample, or large faces in a deep stack."""
    size, count = dice.pick((0.4, 60_000), (3, 5000), (200, 300))
    corners = dice.random.uniform(-1, 1, (count, 1, 3)) * [32, 16, 1]
    corners = (corners + dice.random.normal(0, size, (count, 3, 3)) * [1, 1, 0.01]).reshape(-1, 3)
    faces, looks = np.arange(3 * count).reshape(-1, 3), [material(dice) for _ in range(dice.pick(1, 40))]
    shares = np.array_split(faces, len(looks))
    meshes = MeshSet.pack([Mesh(corners[each.ravel()], each - each[0, 0]) for each in shares])
    each, still = np.arange(len(looks)), placement(np.zeros((len(looks), 3)))
    solids = Instances(meshes, looks, each, each, still, dice.colors(len(looks)), each)
    camera = Camera(np.array([0, 0, 50.0]), np.diag([1.0, 1, -1]), 1, True)
    sun = Light(
        "sun", np.ones(3), np.array([0, 0.6, -0.8]), shadows=dice.pick(False, True), size=dice.pick(0, 9)
    )
    return Snapshot((64, 32), camera, Texture(np.zeros((1, 1, 4), np.uint8)), [solids], [sun], None)


def check_snapshot(dice, make=snapshot):
    made, samples = make(dice), dice.pick(1, 4, 16)
    first = rasterize(build_draw_list(made, SCRATCH, shadows=True), samples, SCRATCH).color
    scratch = Scratch()
    again = rasterize(build_draw_list(made, scratch, shadows=True), samples, scratch, threads=2).color
    assert first.shape == (*made.size[::-1], 4)
    assert (first == again).all(), "the pixels depend on earlier frames or on the threads"


def finite_snapshots(check, seed, wildness):
    check(Dice(seed, wildness, EXTREME))


def crowded_snapshots(check, seed, _wildness):
    check(Dice(seed, 0, EXTREME), crowd)


def broken_snapshots(check, seed, wildness):
    """No scene gives these, so Python's arithmetic may refuse them; the kernels must stay in bounds."""
    with np.errstate(all="ignore"), contextlib.suppress(ArithmeticError, ValueError):
        check(Dice(seed, wildness, EXTREME + NOT_FINITE))


def scene(dice, texture):
    def numbers(*shape):
        return dice.numbers(*shape).tolist()

    def thing():
        look = {"opacity": dice.pick(1, 0.5), "mapping": dice.pick("perspective", "affine")}
        look |= dice.pick(
            {},
            {"texture": texture, "uv_scale": dice.positive()},
            {"metallic": 1},
            {"transmission": 1, "thickness": dice.positive()},
        )
        look |= dice.pick({}, {}, {"edges": {"mode": dice.pick("creases", "all")}})
        faces = dice.random.integers(0, 5, (4, 3)).tolist()
        kind = dice.pick(
            {"type": dice.pick("box", "plane"), "size": dice.positive(), "material": look},
            {"type": dice.pick("sphere", "cone", "torus"), "segments": 5, "material": look},
            {
                "type": "mesh",
                "vertices": numbers(5, 3),
                "uvs": numbers(5, 2),
                "faces": faces,
                "material": look,
            },
            {"type": "lines", "points": numbers(4, 3), "width": dice.pick(1e-30, 1, 1000)},
            {"type": "particles", "points": numbers(4, 3), "radius": dice.positive()},
        )
        return kind | {"position": numbers(3), "rotation": numbers(3), "scale": numbers(3)}

    lens = dice.pick({"fov": dice.pick(1e-9, 45, 179.9)}, {"ortho": dice.positive(4)})
    lens = dice.pick(lens, {"focal_length": dice.positive(20)})
    camera = lens | dice.pick({}, {"position": numbers(3), "look_at": numbers(3)})
    camera |= dice.pick({}, {}, {"near": dice.positive()}, {"far": dice.positive(9)})
    keys = dice.pick(
        {}, {}, {"ground": True}, {"fog": {"end": dice.positive()}}, {"trails": 0.01, "duration": 1}
    )
    return {"size": list(dice.pick(*SIZES)), "camera": camera, "objects": [thing(), thing()], **keys}


def scenes(options, seed, wildness):
    dice = Dice(seed, wildness, EXTREME + (NOT_FINITE if seed % 8 == 0 else ()))
    with tempfile.TemporaryDirectory() as folder:
        source = scene(dice, save_image(Path(folder) / "a.png", dice.random.integers(0, 256, (5, 7, 4))))
        try:
            loaded = render3d.load_scene(source, **options)
        except render3d.Render3dError:
            return
        assert render3d.render_frame(loaded).shape == (*source["size"][::-1], 4)


def search(check, examples):
    quick = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}

    @settings(max_examples=examples, derandomize=True, phases=[Phase.generate], **quick)
    @given(st.integers(0, 2**32), st.sampled_from([0.01, 0.05, 0.3, 0.9]))
    def attempt(seed, wildness):
        check(seed, wildness)

    attempt()


def search_all(examples, check=check_snapshot, **options):
    """`check` draws a snapshot, and `options` are for loading a scene."""
    warnings.simplefilter("error", RuntimeWarning)
    for each in (
        partial(finite_snapshots, check),
        partial(broken_snapshots, check),
        partial(scenes, options),
    ):
        search(each, examples)
    search(partial(crowded_snapshots, check), examples // 8)


if __name__ == "__main__":
    search_all(int(sys.argv[1]))
