"""Gives a frame its camera, and the depth, normal and id passes that were asked for."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from render3d.errors import Render3dError
from render3d.image.frame import PASSES, Frame, Pass
from render3d.numeric.arrays import Floats, Ints
from render3d.pipeline.view import View, view_axes
from render3d.post.request import Draw, FrameRequest, PassOrder
from render3d.primitives import is_shadow_catcher
from render3d.render.rasterizing import Rasterizer
from render3d.scene.hints import listed
from render3d.snapshot import Snapshot
from render3d.world.scene import Scene
from render3d.world.subsets import subset


def checked_passes(passes: Iterable[str]) -> frozenset[Pass]:
    names = list(passes) if isinstance(passes, Iterable) and not isinstance(passes, str) else [passes]
    for name in names:
        if name not in (*PASSES, "color"):
            raise Render3dError(f"passes: expected {listed(PASSES)}, not {name!r}")
    return frozenset(name for name in PASSES if name in names)


def with_data(
    request: FrameRequest, draw: Draw, shot: Scene, passes: frozenset[Pass], rasterizer: Rasterizer
) -> Frame:
    """The outermost pass. What the others do to the colour changes none of this."""
    snapshot = request.snapshot
    if not passes:
        return replace(draw(request), **_camera(snapshot))
    ids, names = shot.graph.hierarchy.labels if "id" in passes else (None, None)
    order = PassOrder(_without_faint_groups(snapshot), passes, ids)
    frame = draw(replace(request, passes=order))
    planes: dict[str, Any] = order.result or rasterizer.draw_passes(order)
    return replace(frame, **planes, names=names, **_camera(snapshot))


def draw_orders(shot: Scene, snapshot: Snapshot) -> tuple[Floats, Ints]:
    """The depth at each pixel's centre, and the `order` of the object there, or -1."""
    orders = np.arange(-1, shot.graph.hierarchy.order.max(initial=0) + 1, dtype=np.int32)
    passes: frozenset[Pass] = frozenset({"depth", "id"})
    planes = Rasterizer(shot).draw_passes(PassOrder(_without_faint_groups(snapshot), passes, orders))
    return planes["depth"], planes["id"]


def _without_faint_groups(snapshot: Snapshot) -> Snapshot:
    if (fades := snapshot.fades) is None:
        return snapshot
    solid = np.append(fades.nested_opacity >= 0.5, True)  # for -1, which is in no group
    batches = [batch for batch in snapshot.primitives if not is_shadow_catcher(batch)]
    return replace(
        snapshot, primitives=[subset(each, solid[fades.innermost(each.order)]) for each in batches]
    )


def _camera(snapshot: Snapshot) -> dict[str, Any]:
    camera = snapshot.camera
    x, y = View(camera, snapshot.size, 1).center
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = view_axes(camera).T + 0.0, camera.position  # no -0
    intrinsics = np.array([[camera.zoom * camera.stretch, 0, x - 0.5], [0, camera.zoom, y - 0.5], [0, 0, 1]])
    return {"intrinsics": intrinsics, "pose": pose, "orthographic": camera.orthographic}
