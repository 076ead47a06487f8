"""Reads the maps and factors of a physical material's layers, for the rasterizer and the tracer alike."""

from render3d.jit.lanes import LANES, Lanes, call, floats, load, store
from render3d.raster.depth.pbr.maps import ALPHA_ROW, GREEN_ROW, read_map
from render3d.raster.depth.pbr.tangent_space import bend_normals
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.records.materials import PackedMaterial, PackedTexture
from render3d.raster.depth.records.tile import Queue, Tile
from render3d.raster.depth.shade.rows import (
    COLOR,
    DIELECTRIC,
    GRAZING,
    METAL,
    METALLIC,
    NORMAL,
    ROUGHNESS,
    SMOOTH_NORMAL,
    SPARE,
    load_vector,
    store_vector,
)
from render3d.shading.vectors import multiplied, saturate, splat, tinted

# A layer's reader leaves a number for each fragment in this row of Tile.shading, and a colour in Tile.texel.
AMOUNT = SPARE
_VARNISH = 0.04  # a clearcoat's reflectance head on


def read_base_layer(tile: Tile, material: PackedMaterial, at: int) -> None:
    """Eight fragments. `tile.texel` holds their metallic-roughness map, if they have one."""
    rows, mapped = tile.shading, material.metallic_roughness_map.used
    _, rough, metal = load_vector(tile.texel, at) if mapped else splat(floats(1))
    store(rows, METALLIC + at, saturate(metal * material.metallic))
    store(rows, ROUGHNESS + at, saturate(rough * material.roughness))
    store_vector(rows, METAL + at, load_vector(tile.main, COLOR + at))
    store_vector(rows, DIELECTRIC + at, splat(floats(material.reflectance)))
    store(rows, GRAZING + at, floats(material.grazing))


def refine_base_layer(job: Job, tile: Tile, queue: Queue, material: PackedMaterial) -> None:
    """By the optional stages that change its reflectance and its normal."""
    if material.has_specular:
        call(job.stages.read_specular, job, tile, queue)
    if material.normal_map.used or material.has_anisotropy:
        call(job.stages.read_tangent_space, job, tile, queue)
    if material.has_iridescence:
        call(job.stages.apply_iridescence, job, tile, queue)


def read_sheen(job: Job, tile: Tile, queue: Queue) -> None:
    """The amount is its roughness."""
    layers = job.materials[queue.material].layers[0]
    _read_amount(job, tile, queue, layers.sheen_roughness_map, ALPHA_ROW, layers.sheen_roughness)
    _read_color(job, tile, queue, layers.sheen_color_map, layers.sheen_color)


def read_clearcoat(job: Job, tile: Tile, queue: Queue) -> None:
    """It is a clear dielectric of its own, which takes the base layer's rows."""
    layers, rows = job.materials[queue.material].layers[0], tile.shading
    read_map(job, tile, queue, layers.clearcoat_roughness_map)
    for at in range(0, queue.count, LANES):
        store(rows, ROUGHNESS + at, load(tile.texel, GREEN_ROW + at) * layers.clearcoat_roughness)
        store(rows, METALLIC + at, floats(0))
        store(rows, GRAZING + at, floats(1))
        store_vector(rows, DIELECTRIC + at, splat(floats(_VARNISH)))
        store_vector(tile.main, NORMAL + at, load_vector(rows, SMOOTH_NORMAL + at))
    if layers.clearcoat_normal_map.used:
        bend_normals(job, tile, queue, layers.clearcoat_normal_map, layers.clearcoat_normal_scale)
    _read_amount(job, tile, queue, layers.clearcoat_map, 0, layers.clearcoat_factor)


def read_transmission(job: Job, tile: Tile, queue: Queue) -> None:
    layers = job.materials[queue.material].layers[0]
    _read_amount(job, tile, queue, layers.transmission_map, 0, layers.transmission_factor)


def read_diffuse_transmission(job: Job, tile: Tile, queue: Queue) -> None:
    layers = job.materials[queue.material].layers[0]
    _read_amount(
        job, tile, queue, layers.diffuse_transmission_map, ALPHA_ROW, layers.diffuse_transmission_factor
    )
    _read_color(job, tile, queue, layers.diffuse_transmission_color_map, layers.diffuse_transmission_color)


def _read_amount(
    job: Job, tile: Tile, queue: Queue, image: PackedTexture, channel: int, factor: float
) -> None:
    read_map(job, tile, queue, image)
    for at in range(0, queue.count, LANES):
        store(tile.shading, AMOUNT + at, saturate(load(tile.texel, channel + at) * factor))


def _read_color(job: Job, tile: Tile, queue: Queue, image: PackedTexture, factor: Lanes) -> None:
    read_map(job, tile, queue, image)
    for at in range(0, queue.count, LANES):
        store_vector(tile.texel, at, multiplied(load_vector(tile.texel, at), tinted(factor, floats(1))))
