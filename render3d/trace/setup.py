"""From a snapshot to the Trace that the kernels read."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from render3d.frozen import frozen
from render3d.jit.kernels import kernel_named
from render3d.jit.loader import address_of, load_kernels
from render3d.pipeline.lighting import describe_lens, describe_lights
from render3d.pipeline.view import View, view_axes
from render3d.primitives import Instances
from render3d.raster.depth.materials import albedo_fields, pack_materials
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.stages import material_stages, stage_addresses
from render3d.raster.depth.textures import background_fields
from render3d.shading.material import WHITE, Material
from render3d.shading.microfacet import fresnel_weight
from render3d.snapshot import Camera, Environment, Light, Snapshot
from render3d.trace.bvh.instances import Hierarchy, Space, hierarchy_of, space_around
from render3d.trace.bvh.records import SCATTERED
from render3d.trace.lights.sky import sky_fields
from render3d.trace.marks import mark_solids
from render3d.trace.paths.rows import FAR
from render3d.trace.records import Sky, Stages

_WORLD_AXES = np.diag([1.0, -1.0, 1.0])  # of a camera whose view space has the world's axes
_BRIGHTEST, _BRIGHTEST_GLINT = 16, 64  # more would only be noise, unless the lens spreads it
_POLISHED = 0.45  # the roughness up to which a surface shows an image of what is around it
_ALWAYS = (
    "follow_paths",
    "find_hits",
    "read_surfaces",
    "meet_surfaces",
    "read_lobes",
    "evaluate_lobes",
    "cast_shadow_rays",
    "scatter",
    "escape",
)
_OTHERS = (
    "trace_tile",
    "build_trees",
    "box_triangles",
    "fill_packets",
    "read_signal",
    "write_signal",
    "measure_error",
    "filter_signal",
)


@frozen()
class Setup:
    fields: dict[str, Any]  # of a Trace
    hierarchy: Hierarchy
    space: Space
    has_glass: bool
    has_mirrors: bool
    lit_by_environment: bool
    kept: object  # what the fields point to


@np.errstate(all="ignore")
def set_up(snapshot: Snapshot, batches: Sequence[Instances]) -> Setup:
    camera, environment = snapshot.camera, snapshot.environment
    used = [material for batch in batches for material in batch.materials]
    marks = list(mark_solids(snapshot)) if any(map(_shows_images, used)) else []
    every = [*used, *(material for batch in marks for material in batch.materials)]
    materials = pack_materials(every).copy()
    # A solid absorbs even where its ior of 1 bends nothing.
    materials["refracts"] |= materials["has_transmission"] & np.array([_absorbs(each) for each in every])
    lights = [light for light in snapshot.lights if light.kind != "ambient"]
    sky, sky_arrays = _sky(environment)
    wanted = {
        "read_layers": materials["layers"].any(),
        "sample_sky": "samples" in sky_arrays,
        "sample_punctual_lights": lights,
        "sample_glow": materials["glows"].any(),
        "measure_glow": materials["glows"].any(),
        "add_fog": snapshot.fog,
        "dim_shadow_rays": True,
    }
    names = [*_ALWAYS, *(name for name, used in wanted.items() if used)]
    readers = [name for name, used in material_stages(materials).items() if used]
    load_kernels(map(kernel_named, dict.fromkeys([*names, *_OTHERS, *readers])))

    space = space_around(camera.position, batches)
    hierarchy = hierarchy_of(batches, marks, space)
    # A View's unit is the power of two above its reach.
    view = View(camera, snapshot.size, space.unit / 2)
    lens = describe_lens(view, snapshot.fog, snapshot.exposure, snapshot.tone)
    world = View(Camera(np.array(space.origin), _WORLD_AXES, 1.0), snapshot.size, space.unit / 2)
    shading: dict[str, Any] = {
        "materials": materials,
        "lens": lens,
        "stages": stage_addresses(tuple(readers)),
    }
    shading["lit_by_environment"] = "samples" in sky_arrays
    fields = (
        hierarchy.fields
        | background_fields(snapshot.background)
        | {
            "shading": Job.row(shading | albedo_fields(materials, fresnel_weight)),
            "stages": Stages.row(
                {name: address_of(kernel_named(name)) for name in names if name in Stages.members}
            ),
            "lens": lens,
            "eye": (camera.position - space.origin) / space.unit,
            "axes": view_axes(camera).reshape(-1),
            "near": min(max(camera.near or 0, 0) / space.unit, FAR),
            "width": snapshot.size[0],
            "height": snapshot.size[1],
            "sky": sky,
            "brightest": _BRIGHTEST_GLINT if snapshot.bloom or camera.aperture else _BRIGHTEST,
            "ambient": np.minimum(
                sum(light.color for light in snapshot.lights if light.kind == "ambient"), 1e15
            ),
            "lights": describe_lights(world, lights, [light for light in lights if not light.never_shadows]),
            "clearances": np.array(
                [_clearance(light, camera, hierarchy, space) for light in lights], np.float32
            ),
        }
    )
    return Setup(
        fields,
        hierarchy,
        space,
        bool(materials["has_transmission"].any()),
        any(each.pbr and each.pbr.metallic and _shows_images(each) for each in used),
        "samples" in sky_arrays,
        (shading, sky_arrays),
    )


def _shows_images(material: Material) -> bool:
    pbr = material.pbr
    if pbr is None or material.shading == "unlit":
        return False
    varies = pbr.metallic_roughness_map or pbr.specular_glossiness
    return bool(pbr.roughness < _POLISHED or varies or pbr.clearcoat or pbr.transmission)


def _absorbs(material: Material) -> bool:
    volume = material.pbr and material.pbr.volume
    return bool(volume and volume.thickness > 0 and volume.attenuation_color != WHITE)


def _sky(environment: Environment | None) -> tuple[NDArray[Any], dict[str, Any]]:
    if environment is None or not environment.color.any():
        return Sky.zeros(1), {}
    arrays, unit = sky_fields(environment.panorama, not environment.only_reflected)
    return Sky.row(arrays | {"axes": environment.axes.reshape(-1), "color": environment.color * unit}), arrays


def _clearance(light: Light, camera: Camera, hierarchy: Hierarchy, space: Space) -> float:
    """A light inside something that glows or is unlit is that thing's own, and shines out of it."""
    if light.never_shadows:
        return 2 * FAR
    if light.kind == "sun" or light.shadows or light.vector is None:
        return 0.0
    place, (low, high) = (light.vector - space.origin) / space.unit, np.moveaxis(hierarchy.bounds, 1, 0)
    is_bulb = np.array([each.shading == "unlit" or any(each.emissive) for each in hierarchy.materials])
    around = is_bulb[hierarchy.fields["instances"]["material"]] & (hierarchy.rays & SCATTERED > 0)
    around &= ((low <= place) & (place <= high)).all(axis=1)
    eye = (camera.position - space.origin) / space.unit
    around &= ((eye < low) | (high < eye)).any(axis=1)  # what holds the camera too is a sky or a room
    corners = np.maximum(high[around] - place, place - low[around])
    return float(np.sqrt((corners * corners).sum(axis=1)).min()) if around.any() else 0.0
