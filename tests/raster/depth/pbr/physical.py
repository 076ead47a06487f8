"""Scenes with material fields that only models can set, and the glTF specification's BRDF in plain numpy."""

from dataclasses import replace

import numpy as np

import render3d
from render3d.image.panorama import Panorama
from render3d.image.texture import Texture, TextureMap
from render3d.numeric.scratch import Scratch
from render3d.pipeline.build import build_draw_list
from render3d.raster.depth.draw import rasterize
from render3d.snapshot import Environment
from tests.raster.drawing import unit


def one_texel(*rgba):
    return TextureMap(Texture(np.array([[rgba]], np.uint8)))


def sky(light, height=32):
    """A panorama from a function of unit vectors (..., 3)."""
    down, across = (
        (np.arange(height) + 0.5) / height * np.pi,
        (np.arange(2 * height) + 0.5) / height * np.pi - np.pi,
    )
    radius = np.sin(down)[:, None]
    directions = np.stack(
        np.broadcast_arrays(radius * np.cos(across), np.cos(down)[:, None], radius * np.sin(across)), -1
    )
    values = np.asarray(light(directions), np.float32)
    values = values[..., None] if values.ndim == 2 else values
    return Panorama(np.broadcast_to(values, directions.shape).copy())


def changed(snapshot, order, material):
    """With the fields in `material` laid over those of one object."""
    batches = [
        replace(
            batch,
            materials=[*batch.materials, *(replace(each, **material) for each in batch.materials)],
            material=batch.material + len(batch.materials) * (batch.order == order),
        )
        if material and hasattr(batch, "materials")
        else batch
        for batch in snapshot.primitives
    ]
    return replace(snapshot, primitives=batches)


def draw(source, panorama=None, order=0, time=0.0, **material):
    """RGBA, with `material` laid over that of one object, and a panorama in the studio's place."""
    snapshot = render3d.load_scene({"samples": 1, "tone": "none", **source}).snapshot(time)
    environment = Environment(panorama, np.eye(3), np.ones(3)) if panorama else snapshot.environment
    scratch = Scratch()
    draw_list = build_draw_list(
        replace(changed(snapshot, order, material), environment=environment), scratch, True
    )
    return rasterize(draw_list, source.get("samples", 1), scratch).color.astype(int)


def ggx(normal, to_eye, to_light, roughness):
    """The specular BRDF without Fresnel, times the light's cosine, and Schlick's weight."""
    half = unit(to_eye + to_light)
    n_l, n_v, n_h = (
        np.maximum((normal * each).sum(-1, keepdims=True), 1e-9) for each in (to_light, to_eye, half)
    )
    a2 = roughness**4
    distribution = a2 / (np.pi * (n_h**2 * (a2 - 1) + 1) ** 2)
    visibility = 0.5 / (n_l * np.sqrt(n_v**2 * (1 - a2) + a2) + n_v * np.sqrt(n_l**2 * (1 - a2) + a2))
    return distribution * visibility * n_l, (1 - (half * to_eye).sum(-1, keepdims=True)) ** 5


def split_sum(eye_cosines, roughness, steps=160):
    """The lobe's albedo for a reflectance of 1, and its part that goes by Schlick's weight, by quadrature."""
    polar, azimuth = np.meshgrid(
        (np.arange(steps) + 0.5) * np.pi / 2 / steps, (np.arange(steps) + 0.5) * np.pi / steps
    )
    lights = np.stack([np.sin(polar) * np.cos(azimuth), np.sin(polar) * np.sin(azimuth), np.cos(polar)], -1)
    area, nodes, sums = np.sin(polar)[..., None] * (np.pi / steps) ** 2, np.linspace(0.3, 1, 8), []
    for cosine in nodes:
        lobe, weight = ggx(
            np.array([0, 0, 1]), np.array([np.sqrt(1 - cosine**2), 0, cosine]), lights, roughness
        )
        sums.append([(lobe * area).sum(), (lobe * weight * area).sum()])
    return [np.interp(eye_cosines, nodes, column) for column in np.transpose(sums)]
