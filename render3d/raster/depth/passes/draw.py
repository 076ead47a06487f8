"""Runs the passes' kernels over a draw list."""

from collections.abc import Set
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from render3d.image.frame import Pass
from render3d.jit.lanes import LANES
from render3d.jit.loader import load_kernels, run
from render3d.numeric.arrays import Ints
from render3d.numeric.scratch import Scratch
from render3d.pipeline.drawlist import DrawList
from render3d.pipeline.view import view_axes
from render3d.raster.depth.jobs import draw_pass
from render3d.raster.depth.materials import pack_materials
from render3d.raster.depth.passes.faces import find_faces
from render3d.raster.depth.passes.layers import find_layers
from render3d.raster.depth.passes.marks import find_marks
from render3d.raster.depth.passes.planes import Hits
from render3d.raster.depth.passes.values import write_depths, write_normals
from render3d.raster.depth.patterns import BY_SAMPLE_COUNT
from render3d.raster.depth.records.job import Job, geometry_fields
from render3d.raster.depth.records.tile import TILE_HEIGHT
from render3d.raster.depth.stages import load_alpha_stages


def draw_passes(
    draw_list: DrawList, passes: Set[Pass], ids: Ints | None, scratch: Scratch
) -> dict[str, NDArray[Any]]:
    """Arrays as in `Frame`. `ids` has 0, then the id of each `order`."""
    (width, height), triangles, view = draw_list.size, draw_list.triangles, draw_list.view
    shape, has_marks = (height, width + -width % LANES), bool(len(draw_list.strokes) or len(draw_list.discs))
    labels = has_marks or bool(passes - {"depth"})
    found = scratch.array("hits", (3, *shape), np.int32)
    found[: 3 if labels else 1] = 0
    results: dict[str, NDArray[Any]] = {}
    if "depth" in passes:
        results["depth"] = np.empty(shape, np.float32)
    if "normal" in passes:
        results["normal"] = np.zeros((*shape, 3), np.float32)
    hits = Hits.row(
        dict(zip(("nearness", "owner", "face"), found, strict=True))
        | {"stride": shape[1], "labels": labels, "unit": (view.unit, view.first_depth)}
        | {"to_world": view_axes(view.camera).T.ravel(), **results}
    )
    materials = pack_materials(triangles.materials)
    fields = {"width": width, "height": height, "materials": materials, "lens": draw_list.lens}
    marks = {"strokes": draw_list.strokes, "discs": draw_list.discs}
    job = Job.row(geometry_fields(triangles) | fields | marks | {"end_row": -(-height // TILE_HEIGHT)})
    later = {find_marks: has_marks, write_depths: "depth" in passes, write_normals: "normal" in passes}
    load_kernels([find_faces, *filter(later.get, later)])

    run(find_faces, job, hits)
    if triangles.runs["translucent"].any():
        unseen = (materials["shadow_catcher"] | materials["additive"])[triangles.runs["material"]]
        runs = triangles.runs[(triangles.runs["translucent"] != 0) & (unseen == 0)]
        if len(runs):
            layered = replace(triangles, runs=runs)
            fields["stages"] = load_alpha_stages(layered, materials, "find_layers")
            draw_pass(layered, find_layers, BY_SAMPLE_COUNT[1], fields, scratch, 1, hits)
    for kernel in filter(later.get, later):
        run(kernel, job, hits)
    if ids is not None:
        results["id"] = ids.take(found[1])
    return {name: np.ascontiguousarray(plane[:, :width]) for name, plane in results.items()}
