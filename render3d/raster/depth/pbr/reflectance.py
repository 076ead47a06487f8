"""The stages that change a surface's reflectance: specular, specular-glossiness and iridescence."""

import numpy as np

from render3d.jit.lanes import LANES, Lanes, floats, load, store
from render3d.raster.depth.pbr.maps import ALPHA_ROW, GREEN_ROW, read_map
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.records.tile import Queue, Tile
from render3d.raster.depth.shade.rows import (
    DIELECTRIC,
    GRAZING,
    METAL,
    NORMAL,
    ROUGHNESS,
    SPARE,
    TO_EYE,
    load_vector,
    store_vector,
)
from render3d.shading.microfacet import schlick_weight
from render3d.shading.thin_film import film_reflectance
from render3d.shading.vectors import Vector, dot, mixed, multiplied, saturate, scaled, tinted


def read_specular(job: Job, tile: Tile, queue: Queue) -> None:
    material, rows = job.materials[queue.material], tile.shading
    layers = material.layers[0]
    read_map(job, tile, queue, layers.specular_color_map)
    for at in range(0, queue.count, LANES):
        color = multiplied(
            load_vector(tile.texel, at), tinted(layers.specular_color, floats(material.reflectance))
        )
        store_vector(rows, DIELECTRIC + at, (saturate(color[0]), saturate(color[1]), saturate(color[2])))
        if layers.glossiness >= 0:
            store(rows, ROUGHNESS + at, saturate(1 - layers.glossiness * load(tile.texel, ALPHA_ROW + at)))
    read_map(job, tile, queue, layers.specular_map)
    for at in range(0, queue.count, LANES):
        strength = load(tile.texel, ALPHA_ROW + at) * layers.specular_factor
        store_vector(rows, DIELECTRIC + at, scaled(load_vector(rows, DIELECTRIC + at), strength))
        store(rows, GRAZING + at, load(rows, GRAZING + at) * strength)


def apply_iridescence(job: Job, tile: Tile, queue: Queue) -> None:
    layers, rows = job.materials[queue.material].layers[0], tile.shading
    read_map(job, tile, queue, layers.iridescence_map)
    for at in range(0, queue.count, LANES):
        store(rows, SPARE + at, load(tile.texel, at) * layers.iridescence_factor)
    read_map(job, tile, queue, layers.iridescence_thickness_map)
    thinnest, thickest = layers.iridescence_thickness[0], layers.iridescence_thickness[1]
    for at in range(0, queue.count, LANES):
        thickness = load(tile.texel, GREEN_ROW + at) * (thickest - thinnest) + thinnest
        cosine = saturate(np.abs(dot(load_vector(tile.main, NORMAL + at), load_vector(rows, TO_EYE + at))))
        for side in range(2):
            row = (METAL if side else DIELECTRIC) + at
            base, grazing = load_vector(rows, row), floats(1) if side else load(rows, GRAZING + at)
            film = _head_on(
                film_reflectance(cosine, layers.iridescence_ior, thickness, base), grazing, cosine
            )
            store_vector(rows, row, mixed(base, film, load(rows, SPARE + at)))


def _head_on(reflectance: Vector, grazing: Lanes, cosine: Lanes) -> Vector:
    """The reflectance head on from which Schlick's formula gives this one at the eye's angle."""
    weight = np.minimum(schlick_weight(cosine), 0.999)
    lift, scale = grazing * weight, 1 / (1 - weight)
    red, green, blue = reflectance
    return saturate((red - lift) * scale), saturate((green - lift) * scale), saturate((blue - lift) * scale)
