"""Metallic-roughness shading as glTF defines it, scaled so that its diffuse part equals the matte formula."""

import numpy as np

from render3d.jit.lanes import LANES, Lanes, call, floats, load, store
from render3d.raster.depth.shade.interpolation import interpolate
from render3d.raster.depth.shade.rows import COLOR, NORMAL, fragment_position, load_vector, store_vector
from render3d.raster.depth.shade.texturing import DU_DX, DU_DY, DV_DX, DV_DY
from render3d.raster.depth.state import SLOPES, STRIDE, Job, PackedMaterial, Queue, Tile
from render3d.shading.lights import AMBIENT, ENVIRONMENT, incidence, matte_strength
from render3d.shading.vectors import Vector, added, dot, multiplied, saturate, scaled, tinted, unit_vector

# Tile.pbr has three rows: metallic, roughness, and what occlusion leaves open.
_OPENNESS = 2 * STRIDE
_DIELECTRIC = 0.04  # reflectance head on
_SPILL = 0.25
_SMOOTHEST = 0.06  # a sun's highlight on anything smoother falls between pixels


def light_physically(job: Job, tile: Tile, queue: Queue) -> None:
    material = job.materials[queue.material]
    _read_pbr(job, tile, queue, material)
    if material.normal_map.used:
        call(job.stages.sample_map, tile, queue, material.normal_map)
        _bend_normals(job, tile, queue, material)
    for at in range(0, queue.count, LANES):
        red, green, blue = _reflected(job, tile, queue, at)
        # What is too bright to show spills toward white, as on film. Clipping would leave a flat patch.
        spill = np.maximum(np.maximum(red, np.maximum(green, blue)) - 1, 0) * _SPILL
        store_vector(tile.main, COLOR + at, (red + spill, green + spill, blue + spill))


def _read_pbr(job: Job, tile: Tile, queue: Queue, material: PackedMaterial) -> None:
    mapped = material.metallic_roughness_map.used
    if mapped:
        call(job.stages.sample_map, tile, queue, material.metallic_roughness_map)
    for at in range(0, queue.count, LANES):
        _, rough, metal = load_vector(tile.texel, at) if mapped else (floats(1), floats(1), floats(1))
        roughness = np.maximum(saturate(rough * material.roughness), _SMOOTHEST)
        store_vector(tile.pbr, at, (saturate(metal * material.metallic), roughness, floats(1)))
    if material.occlusion_map.used:
        call(job.stages.sample_map, tile, queue, material.occlusion_map)
        for at in range(0, queue.count, LANES):
            store(tile.pbr, _OPENNESS + at, 1 + (load(tile.texel, at) - 1) * material.occlusion_strength)


def _bend_normals(job: Job, tile: Tile, queue: Queue, material: PackedMaterial) -> None:
    """The tangents come from how position and UV change across the screen, so a mesh needs to bring none."""
    lens = job.lens[0]
    interpolate(tile, queue, SLOPES, tile.slopes)
    for at in range(0, queue.count, LANES):
        slope_x, slope_y, facing = load_vector(tile.slopes, at)
        away = floats(0), floats(0), floats(1)
        if lens.perspective:
            away = fragment_position(job, tile, queue, at)
        step, zero = floats(lens.pixel_size), floats(0)
        along_x = added((step, zero, zero), scaled(away, 0 - slope_x))
        along_y = added((zero, step, zero), scaled(away, 0 - slope_y))
        du_dx, dv_dx = load(tile.extra, DU_DX + at), load(tile.extra, DV_DX + at)
        du_dy, dv_dy = load(tile.extra, DU_DY + at), load(tile.extra, DV_DY + at)
        sign = np.where(du_dx * dv_dy < du_dy * dv_dx, 0 - facing, facing)
        normal = load_vector(tile.main, NORMAL + at)
        right = _across(normal, added(scaled(along_x, dv_dy), scaled(along_y, 0 - dv_dx)))
        up = _across(normal, added(scaled(along_x, du_dy), scaled(along_y, 0 - du_dx)))
        red, green, blue = load_vector(tile.texel, at)
        tilt = added(scaled(right, 2 * red - 1), scaled(up, 2 * green - 1))
        bent = added(scaled(tilt, sign * material.normal_scale), scaled(normal, 2 * blue - 1))
        store_vector(tile.main, NORMAL + at, unit_vector(bent))


def _across(normal: Vector, vector: Vector) -> Vector:
    return unit_vector(added(vector, scaled(normal, 0 - dot(normal, vector))))


def _reflected(job: Job, tile: Tile, queue: Queue, at: int) -> Vector:
    base, normal = load_vector(tile.main, COLOR + at), load_vector(tile.main, NORMAL + at)
    metallic, roughness, openness = load_vector(tile.pbr, at)
    position = fragment_position(job, tile, queue, at)
    to_eye = (
        unit_vector(scaled(position, -1)) if job.lens[0].perspective else (floats(0), floats(0), floats(-1))
    )
    eye_cosine = np.maximum(dot(normal, to_eye), 1e-3)
    mirrored = added(scaled(normal, 2 * eye_cosine), scaled(to_eye, -1))
    # Light that scatters, light that is mirrored in the surface's colour, and light mirrored as it is.
    diffuse = colored = plain = floats(0), floats(0), floats(0)
    for index in range(len(job.lights)):
        light = job.lights[index]
        strength = matte_strength(light, normal, position)
        toward, _ = incidence(light, position)
        if light.kind == AMBIENT or light.kind == ENVIRONMENT:
            strength *= openness
            shine = openness * (
                _studio(mirrored, toward, roughness, metallic) if light.kind == ENVIRONMENT else floats(1)
            )
            grazing = _fifth_power(1 - eye_cosine) * (1 - roughness) * (1 - roughness)
        else:
            if light.shadow >= 0:
                strength *= load(tile.unshadowed, light.shadow * STRIDE + at)
            halfway = unit_vector(added(toward, to_eye))
            shine = strength * _highlight(dot(normal, halfway), dot(normal, toward), eye_cosine, roughness)
            grazing = _fifth_power(1 - dot(halfway, to_eye))
        diffuse = added(diffuse, tinted(light.color, strength * (1 - grazing)))
        colored = added(colored, tinted(light.color, shine * (1 - grazing)))
        plain = added(plain, tinted(light.color, shine * grazing))
    own = added(scaled(diffuse, (1 - metallic) * (1 - _DIELECTRIC)), scaled(colored, metallic))
    return added(multiplied(base, own), added(plain, scaled(colored, (1 - metallic) * _DIELECTRIC)))


def _fifth_power(values: Lanes) -> Lanes:
    values = saturate(values)
    square = values * values
    power: Lanes = square * square * values
    return power


def _highlight(halfway_cosine: Lanes, light_cosine: Lanes, eye_cosine: Lanes, roughness: Lanes) -> Lanes:
    """Pi times the GGX distribution and Smith's height-correlated visibility."""
    width = roughness * roughness * roughness * roughness
    spread = np.maximum(1 - halfway_cosine * halfway_cosine, 0) * (1 - width) + width
    light_cosine = np.maximum(light_cosine, 0)
    masking = light_cosine * np.sqrt(eye_cosine * eye_cosine * (1 - width) + width)
    masking += eye_cosine * np.sqrt(light_cosine * light_cosine * (1 - width) + width)
    highlight: Lanes = 0.5 * width / (spread * spread * masking)
    return highlight


def _studio(direction: Vector, up: Vector, roughness: Lanes, metallic: Lanes) -> Lanes:
    """The built-in environment, blurred by roughness: a bright dome, a dim floor and two soft boxes.

    The boxes keep their place beside the camera, like the studio's suns.
    """
    blur = 0.04 + 1.1 * roughness * roughness
    height = dot(direction, up)
    dome = 0.5 + 0.3 * height + (0.95 - 0.25 * height) * _ramp(height + 0.08, blur)
    boxes = 2.6 * _ramp(dot(direction, (-0.56, -0.6, -0.57)) - 0.88, blur * 0.6)
    boxes += 1.5 * _ramp(dot(direction, (0.9, -0.16, -0.4)) - 0.93, blur * 0.6)
    # Metal shows little of the suns, so it gets their share from here.
    return (dome + boxes * (1 - 0.6 * roughness)) * (1 + metallic * (0.75 - 0.2 * roughness))


def _ramp(values: Lanes, half_width: Lanes) -> Lanes:
    share = saturate(0.5 + 0.5 * values / half_width)
    smooth: Lanes = share * share * (3 - 2 * share)
    return smooth
