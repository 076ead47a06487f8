"""The pipeline, top to bottom: a snapshot in, a draw list out."""

import numpy as np

from render3d.limits import MAX_SHADOW_LIGHTS
from render3d.numeric.arrays import Floats
from render3d.numeric.scratch import Scratch
from render3d.pipeline.culling import cull, place
from render3d.pipeline.drawlist import DrawList
from render3d.pipeline.edges import find_edges
from render3d.pipeline.environment import view_environment
from render3d.pipeline.expansion import lay_out
from render3d.pipeline.lighting import describe_lens, describe_lights
from render3d.pipeline.screen_shapes import Segments, project_discs, project_segments
from render3d.pipeline.shadows.cascades import shadow_passes
from render3d.pipeline.triangles import assemble
from render3d.pipeline.view import LARGEST_DISTANCE, View, to_view
from render3d.primitives import Discs, Instances, Lines
from render3d.snapshot import Camera, Snapshot


# Vertices that no face uses any more may lie on or behind the eye's plane.
@np.errstate(all="ignore")
def build_draw_list(
    snapshot: Snapshot, scratch: Scratch, shadows: bool = False, unlit_normals: bool = False
) -> DrawList:
    """The result lives in `scratch`, until that is used for another frame."""
    camera, primitives = snapshot.camera, [batch for batch in snapshot.primitives if len(batch.order)]
    placed = [place(batch, camera) for batch in primitives if isinstance(batch, Instances)]
    discs = [(batch, to_view(camera, batch.center)) for batch in primitives if isinstance(batch, Discs)]
    lines = [_segments(batch, camera) for batch in primitives if isinstance(batch, Lines)]

    marked = [centers for _, centers in discs] + [
        ends for batch in lines for ends in (batch.start, batch.end)
    ]
    view = View.around(camera, snapshot.size, [*(batch.reach for batch in placed), *map(_reach, marked)])

    layouts = lay_out([cull(batch, view) for batch in placed], unlit_normals=unlit_normals)
    triangles = assemble(layouts, view, scratch)
    edges = [found for layout in layouts if (found := find_edges(layout, triangles.points, view))]
    environment = (
        view_environment(snapshot, [batch.instances for batch in placed], shadows) if layouts else None
    )
    lights = [*snapshot.lights, *(environment.suns if environment else ())]
    casting = [light for light in lights if light.shadows and shadows and layouts][:MAX_SHADOW_LIGHTS]
    wide, view = view, view.narrowed(triangles.points, marked)
    if view.unit != wide.unit:
        triangles.runs["thickness_scale"] *= min(wide.unit / view.unit, 1e30)
    view.project(triangles.points)

    return DrawList(
        view,
        snapshot.background,
        triangles,
        project_discs(discs, view),
        project_segments(lines + edges, view),
        describe_lens(view, snapshot.fog, snapshot.exposure, snapshot.tone),
        describe_lights(view, lights, casting),
        shadow_passes(placed, casting, view),
        environment,
    )


def _segments(lines: Lines, camera: Camera) -> Segments:
    start, end = to_view(camera, lines.start), to_view(camera, lines.end)
    return Segments(start, end, lines.width, lines.color, lines.order, lines.previous, lines.additive)


def _reach(points: Floats) -> float:
    distances = np.abs(points)
    return float(distances.max(where=distances < LARGEST_DISTANCE, initial=0))
