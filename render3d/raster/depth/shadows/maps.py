"""Draws a frame's shadow maps, or keeps those of the frame before where they would come out the same."""

import threading
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from render3d.frozen import frozen
from render3d.geometry.transforms import transform_directions
from render3d.jit.lanes import LANES
from render3d.jit.loader import run
from render3d.numeric.scratch import Scratch
from render3d.pipeline.drawlist import DrawList, ShadowPass, Triangles
from render3d.pipeline.lighting import describe_lens
from render3d.pipeline.shadows.geometry import assemble_casters
from render3d.pipeline.view import View, to_view, view_axes
from render3d.primitives import Instances
from render3d.raster.depth.jobs import draw_pass
from render3d.raster.depth.materials import pack_materials
from render3d.raster.depth.patterns import SQUARE
from render3d.raster.depth.records.shadows import EMPTY, ShadowMap
from render3d.raster.depth.shadows.pyramid import build_pyramid, pyramid_layout
from render3d.raster.depth.shadows.solids import SolidsJob, draw_solid_casters
from render3d.raster.depth.shadows.tiles import draw_shadow_tiles
from render3d.raster.depth.stages import load_alpha_stages

_KERNEL_RADIUS = 1.28  # of a biweight kernel whose edge is as wide as that of a disc of radius 1
_WIDEST_STRETCH = 1.6  # of a round light in a perspective map, at the side of a face
# In texels:
_LEAST_RADIUS = 2.7  # less would let the texels show as a sawtooth
_LEAST_DITHERED_RADIUS = 3.5  # less would let the pattern show
_MOST_RADIUS = 400.0  # what the pyramid's last level holds


@frozen()
class _Drawn:
    """A map in a worker's scratch memory."""

    shadow: ShadowPass
    view: View  # the light's
    record: NDArray[Any]  # a ShadowMap, with only what does not depend on the camera


_drawn: WeakKeyDictionary[Scratch, _Drawn] = WeakKeyDictionary()
_lock = threading.Lock()


def draw_shadow_maps(draw_list: DrawList, scratch: Scratch, threads: int) -> NDArray[Any]:
    """ShadowMap records, whose texels live in `scratch`."""
    records = ShadowMap.zeros(len(draw_list.shadows))
    for index, shadow in enumerate(draw_list.shadows):
        own = scratch.child(("shadow map", index))
        with _lock:
            drawn = _drawn.pop(own, None)
        if drawn is None or not _same_texels(drawn.shadow, shadow):
            drawn = _draw(shadow, own, scratch.child("shadow casters"), threads)
        with _lock:
            _drawn[own] = drawn
        records[index] = drawn.record[0]
        with np.errstate(all="ignore"):
            ShadowMap.assign(records[index : index + 1], _seen_from(draw_list.view, shadow, drawn.view))
    return records


def _same_texels(first: ShadowPass, second: ShadowPass) -> bool:
    """Compares all that `_draw` reads."""
    a, b = first.camera, second.camera
    return (
        (first.corner, first.size, first.light_size, a.zoom, a.orthographic, len(first.casters))
        == (second.corner, second.size, second.light_size, b.zoom, b.orthographic, len(second.casters))
        and np.array_equal(a.position, b.position)
        and np.array_equal(a.axes, b.axes)
        and all(map(_same_casters, first.casters, second.casters))
    )


def _same_casters(a: Instances, b: Instances) -> bool:
    arrays = ((each.matrix, each.color[:, 3], each.part, each.material, each.order) for each in (a, b))
    return (
        a.meshes is b.meshes and list(a.materials) == list(b.materials) and all(map(np.array_equal, *arrays))
    )


def _draw(shadow: ShadowPass, own: Scratch, scratch: Scratch, threads: int) -> _Drawn:
    """The texels go in `own`."""
    geometry, (width, height) = assemble_casters(shadow, scratch), shadow.size
    levels, count = pyramid_layout(width, height)
    texels = own.array("texels", (count,), np.float32)
    if geometry.triangles is None:
        texels.fill(EMPTY)
    else:
        texels[width * height :] = EMPTY
        _draw_in_tiles(geometry.triangles, geometry.view, shadow.size, texels, scratch, threads)
    dithered = geometry.triangles is not None and geometry.triangles.runs["translucent"].any()
    for meshes, casters in geometry.solids:
        room = int(casters["vertex_count"].max()) + LANES
        job = {
            "casters": casters,
            "positions": np.ascontiguousarray(meshes.positions, np.float64),
            "faces": np.ascontiguousarray(meshes.faces, np.int32),
            "texels": texels,
            "width": width,
            "height": height,
            "points": scratch.array("solid points", (2 * room,), np.float32),
            "nearness": scratch.array("solid nearness", (room,), np.float32),
        }
        run(draw_solid_casters, SolidsJob.row(job))
        dithered |= (casters["opacity"] < 1).any()
    least = _LEAST_DITHERED_RADIUS if dithered else _LEAST_RADIUS
    with np.errstate(all="ignore"):
        record = ShadowMap.row(
            {"texels": texels, "least_radius": least, **levels, **_spreads(shadow, geometry.view)}
        )
    run(build_pyramid, record)
    return _Drawn(shadow, geometry.view, record)


def _spreads(shadow: ShadowPass, view: View) -> dict[str, float]:
    texels = _KERNEL_RADIUS * shadow.light_size * 2 * shadow.camera.zoom
    if shadow.camera.orthographic:
        return {"spread": texels * view.unit, "widest_spread": texels * view.unit}
    return {"spread": texels / view.unit, "widest_spread": _WIDEST_STRETCH * texels / view.unit}


def _draw_in_tiles(
    triangles: Triangles,
    view: View,
    size: tuple[int, int],
    texels: NDArray[Any],
    scratch: Scratch,
    threads: int,
) -> None:
    materials = pack_materials(triangles.materials)
    fields = {
        "width": size[0] // 2,
        "height": size[1] // 2,
        "lens": describe_lens(view, None),
        "pixels": texels.view(np.int32),
        "materials": materials,
        "stages": load_alpha_stages(triangles, materials),
    }
    draw_pass(triangles, draw_shadow_tiles, SQUARE, fields, scratch, threads)


def _seen_from(view: View, shadow: ShadowPass, light_view: View) -> dict[str, Any]:
    """The fields of a ShadowMap that tie it to the camera's view."""
    camera, perspective = shadow.camera, not shadow.camera.orthographic
    texel, offset = 0.5 / camera.zoom, to_view(camera, view.camera.position)
    offset[2] -= light_view.first_depth
    return {
        "light": shadow.light,
        "rotation": transform_directions(view_axes(camera), view_axes(view.camera)).T.reshape(-1),
        "offset": offset / view.unit,
        "perspective": perspective,
        "texel": texel if perspective else texel / view.unit,
        "center_x": -shadow.corner[0],
        "center_y": -shadow.corner[1],
        "depth_scale": light_view.unit / view.unit if perspective else view.unit / light_view.unit,
        "trusted": shadow.trusted.reshape(-1),
        "fade_rate": 1 / shadow.fade,
        "blur": shadow.blur / view.camera.zoom / (view.unit if view.camera.orthographic else 1),
        "most_radius": min(shadow.apron, _MOST_RADIUS),
    }
