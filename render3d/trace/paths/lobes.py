"""A surface's BSDF, as a sum of lobes: matte, specular, clearcoat, sheen, glass and leaf.

The layers share out the light as they do in the rasterizer: each dims those under it by its albedo.
"""

import numpy as np

from render3d.jit.lanes import LANES, Lanes, call, floats, load, store
from render3d.raster.depth.pbr.layers import (
    AMOUNT,
    read_base_layer,
    read_clearcoat,
    read_diffuse_transmission,
    read_sheen,
    read_transmission,
    refine_base_layer,
)
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.records.materials import PackedMaterial
from render3d.raster.depth.records.tile import STRIDE
from render3d.raster.depth.shade.rows import (
    ANISOTROPY,
    COLOR,
    DIELECTRIC,
    DIFFUSE,
    GRAZING,
    METAL,
    METALLIC,
    NORMAL,
    ROUGHNESS,
    TANGENT,
    TO_EYE,
    VARIANCE,
    load_vector,
    store_vector,
)
from render3d.shading.albedo_tables import look_up_albedo
from render3d.shading.microfacet import (
    filtered_alpha,
    specular_albedo,
    stretched_alpha,
)
from render3d.shading.sampling import Basis, any_tangent, basis_of
from render3d.shading.vectors import (
    Vector,
    added,
    chosen,
    dot,
    largest,
    mixed,
    multiplied,
    saturate,
    scaled,
    splat,
    subtracted,
    unit_vector,
)
from render3d.trace.paths.rows import (
    ALBEDO,
    ALPHA_ACROSS,
    ALPHA_ALONG,
    ASLANT,
    CAMERA,
    COAT,
    FACING,
    GLASS,
    GLASS_CHANCE,
    HEAD_ON,
    LEAF,
    LEAF_CHANCE,
    LEAST_ALPHA,
    LOBE_CHANCE,
    LOBE_NORMAL,
    LOBE_TANGENT,
    MATTE,
    MATTE_CHANCE,
    SHEEN,
    SHEEN_ROUGHNESS,
    lacks_flag,
)
from render3d.trace.records import Trace, Work

_DARKEST = 0.002  # a base colour; light on true black could not be told from the sum of a pixel's paths
_LEAST_COSINE = 0.01
_TRACE_OF_MATTE = 0.02  # a chance
_POLISH = 4.0  # how much more often a mirror's lobe is drawn than its albedo says, as its image is noisier


def read_lobes(trace: Trace, work: Work) -> None:
    job, tile, rows = trace.shading[0], work.tile, work.rows
    queue = tile.queues[0]
    material = job.materials[queue.material]
    work.lobes = material.physical + material.has_clearcoat
    if material.physical:
        _read_base(job, work, material)
    for at in range(0, queue.count, LANES):
        red, green, blue = splat(floats(1)) if material.shadow_catcher else load_vector(tile.main, COLOR + at)
        color = np.maximum(red, _DARKEST), np.maximum(green, _DARKEST), np.maximum(blue, _DARKEST)
        store_vector(tile.main, COLOR + at, color)
        for row in range(GLASS, LOBE_NORMAL, STRIDE):
            store(rows, row + at, floats(0))
        store_vector(rows, ALBEDO + at, splat(floats(0)))
        store(rows, LOBE_CHANCE + at, floats(0))
        store(rows, COAT + LOBE_CHANCE + at, floats(0))
        _set_basis(work, at, 0, material.has_anisotropy)
        entering = _set_specular_lobe(job, work, at, 0, floats(1)) if material.physical else floats(1)
        store(tile.shading, DIFFUSE + at, entering)
        store_vector(rows, MATTE + at, scaled(color, entering))
    if len(material.layers):
        call(trace.stages.read_layers, trace, work)
    for at in range(0, queue.count, LANES):
        _set_chances(work, at, material)


def _read_base(job: Job, work: Work, material: PackedMaterial) -> None:
    tile, queue = work.tile, work.tile.queues[0]
    if material.metallic_roughness_map.used:
        call(job.stages.sample_map, tile, queue, material.metallic_roughness_map)
    for at in range(0, queue.count, LANES):
        read_base_layer(tile, material, at)
        store(tile.shading, VARIANCE + at, floats(0))
    refine_base_layer(job, tile, queue, material)


def _set_basis(work: Work, at: int, lobe: int, anisotropic: bool) -> None:
    """A normal that faces away from the eye is turned until it does not."""
    tile = work.tile
    normal, to_eye = load_vector(tile.main, NORMAL + at), load_vector(tile.shading, TO_EYE + at)
    normal = unit_vector(added(normal, scaled(to_eye, np.maximum(_LEAST_COSINE - dot(normal, to_eye), 0))))
    tangent, strength = any_tangent(normal), floats(0)
    if anisotropic:
        given, strength = load_vector(tile.shading, TANGENT + at), load(tile.shading, ANISOTROPY + at)
        tangent = chosen(
            strength > 0, unit_vector(subtracted(given, scaled(normal, dot(normal, given)))), tangent
        )
    store_vector(work.rows, lobe + LOBE_NORMAL + at, normal)
    store_vector(work.rows, lobe + LOBE_TANGENT + at, tangent)
    store(work.rows, lobe + ALPHA_ALONG + at, strength)


def _set_specular_lobe(job: Job, work: Work, at: int, lobe: int, amount: Lanes) -> Lanes:
    """From the tile's rows. Gives the share of the light that enters the surface."""
    rows, surface = work.rows, work.tile.shading
    # After a rough bounce every lobe is widened: sharp caustics would be fireflies.
    alpha = filtered_alpha(load(surface, ROUGHNESS + at), load(surface, VARIANCE + at))
    alpha = np.maximum(alpha, load(rows, LEAST_ALPHA + at))
    along = stretched_alpha(alpha, load(rows, lobe + ALPHA_ALONG + at))
    cosine = dot(load_vector(rows, lobe + LOBE_NORMAL + at), load_vector(surface, TO_EYE + at))
    scale, bias = look_up_albedo(
        job.ggx_albedo, cosine, np.sqrt(np.sqrt(0.5 * (alpha * alpha + along * along)))
    )
    metallic, grazing = load(surface, METALLIC + at), load(surface, GRAZING + at)
    metal, dielectric = load_vector(surface, METAL + at), load_vector(surface, DIELECTRIC + at)
    dielectric_albedo, dielectric_gain = specular_albedo(dielectric, grazing, scale, bias)
    metal_albedo, metal_gain = specular_albedo(metal, floats(1), scale, bias)
    head_on = mixed(multiplied(dielectric, dielectric_gain), multiplied(metal, metal_gain), metallic)
    albedo = scaled(mixed(dielectric_albedo, metal_albedo, metallic), amount)
    store(rows, lobe + ALPHA_ALONG + at, along)
    store(rows, lobe + ALPHA_ACROSS + at, alpha)
    store_vector(rows, lobe + HEAD_ON + at, scaled(head_on, amount))
    store_vector(
        rows,
        lobe + ASLANT + at,
        scaled(mixed(scaled(dielectric_gain, grazing), metal_gain, metallic), amount),
    )
    store_vector(rows, ALBEDO + at, added(load_vector(rows, ALBEDO + at), albedo))
    store(rows, lobe + LOBE_CHANCE + at, largest(albedo) * (1 + _POLISH * saturate(1 - 5 * alpha)))
    entering: Lanes = (1 - metallic) * saturate(1 - largest(dielectric_albedo))
    return entering


def read_layers(trace: Trace, work: Work) -> None:
    """The lobes of a material's extensions."""
    job, tile, rows = trace.shading[0], work.tile, work.rows
    queue = tile.queues[0]
    material = job.materials[queue.material]
    if material.has_transmission:
        read_transmission(job, tile, queue)
        for at in range(0, queue.count, LANES):
            _take_from_matte(work, at, GLASS, load_vector(tile.main, COLOR + at))
    if material.has_diffuse_transmission:
        read_diffuse_transmission(job, tile, queue)
        for at in range(0, queue.count, LANES):
            _take_from_matte(work, at, LEAF, load_vector(tile.texel, at))
    if material.has_sheen:
        read_sheen(job, tile, queue)
        for at in range(0, queue.count, LANES):
            color, roughness = load_vector(tile.texel, at), load(tile.shading, AMOUNT + at)
            cosine = dot(load_vector(rows, LOBE_NORMAL + at), load_vector(tile.shading, TO_EYE + at))
            albedo = scaled(color, look_up_albedo(job.sheen_albedo, cosine, roughness)[0])
            _dim(rows, at, 1 - largest(albedo))
            store_vector(rows, SHEEN + at, color)
            store(rows, SHEEN_ROUGHNESS + at, roughness)
            store(rows, MATTE_CHANCE + at, largest(albedo))
            store_vector(rows, ALBEDO + at, added(load_vector(rows, ALBEDO + at), albedo))
    if material.has_clearcoat:
        for at in range(0, queue.count, LANES):
            store(tile.shading, VARIANCE + at, floats(0))
        read_clearcoat(job, tile, queue)
        for at in range(0, queue.count, LANES):
            amount, under = load(tile.shading, AMOUNT + at), load_vector(rows, ALBEDO + at)
            _set_basis(work, at, COAT, False)
            clear = 1 - amount * (1 - _set_specular_lobe(job, work, at, COAT, amount))
            albedo = subtracted(load_vector(rows, ALBEDO + at), scaled(under, 1 - clear))
            _dim(rows, at, clear)
            store_vector(rows, ALBEDO + at, albedo)


def _take_from_matte(work: Work, at: int, lobe: int, color: Vector) -> None:
    rows, surface = work.rows, work.tile.shading
    share, entering = load(surface, AMOUNT + at), load(surface, DIFFUSE + at)
    store_vector(rows, lobe + at, scaled(color, entering * share))
    store_vector(rows, ALBEDO + at, added(load_vector(rows, ALBEDO + at), scaled(color, entering * share)))
    store_vector(rows, MATTE + at, scaled(load_vector(rows, MATTE + at), 1 - share))
    store(surface, DIFFUSE + at, entering * (1 - share))


def _dim(rows: Lanes, at: int, clear: Lanes) -> None:
    for row in (MATTE, GLASS, LEAF, SHEEN, HEAD_ON, ASLANT, ALBEDO):
        store_vector(rows, row + at, scaled(load_vector(rows, row + at), clear))


def _set_chances(work: Work, at: int, material: PackedMaterial) -> None:
    rows = work.rows
    sheen = load(rows, MATTE_CHANCE + at) if material.has_sheen else floats(0)
    store(rows, MATTE_CHANCE + at, largest(load_vector(rows, MATTE + at)) + sheen + 1e-9)
    store(rows, GLASS_CHANCE + at, largest(load_vector(rows, GLASS + at)))
    store(rows, LEAF_CHANCE + at, largest(load_vector(rows, LEAF + at)))
    if material.refracts:  # on the way out, the glass lobe both reflects and refracts
        leaving = is_leaving(rows, at)
        _dim(rows, at, np.where(leaving, 0.0, 1.0))
        store_vector(rows, GLASS + at, chosen(leaving, splat(floats(1)), load_vector(rows, GLASS + at)))
        store(rows, GLASS_CHANCE + at, np.where(leaving, 1e9, load(rows, GLASS_CHANCE + at)))
        for row in (COAT + HEAD_ON, COAT + ASLANT):
            store_vector(rows, row + at, chosen(leaving, splat(floats(0)), load_vector(rows, row + at)))
    total, chances = floats(0), (MATTE_CHANCE, GLASS_CHANCE, LEAF_CHANCE, LOBE_CHANCE, COAT + LOBE_CHANCE)
    for row in chances:
        total += load(rows, row + at)
    scale = 1 / total
    for row in chances:
        store(rows, row + at, load(rows, row + at) * scale)


def is_leaving(rows: Lanes, at: int) -> Lanes:
    """Whether a path meets a solid from inside. Whatever the camera sees first, it enters."""
    leaving: Lanes = (load(rows, FACING + at) < 0) & lacks_flag(rows, at, CAMERA)
    return leaving


def is_specular(rows: Lanes, at: int, widest: float) -> Lanes:
    """1 for a mirror or glass whose alpha is at most `widest`, else 0."""
    matte = load(rows, MATTE_CHANCE + at) + load(rows, LEAF_CHANCE + at)
    return np.where((matte < _TRACE_OF_MATTE) & (load(rows, ALPHA_ALONG + at) <= widest), 1, 0)


def sheet_blur(material: PackedMaterial) -> float:
    """The share of its alpha by which a sheet of glass scatters: none between two media alike."""
    contrast = min(2 * material.layers[0].ior - 2, 1.0)
    return contrast * contrast


def lobe_basis(rows: Lanes, at: int) -> Basis:
    return basis_of(load_vector(rows, LOBE_NORMAL + at), load_vector(rows, LOBE_TANGENT + at))
