"""Which camera a scene has, from its own keys, the options and what its objects suggest."""

from dataclasses import replace
from typing import Any

import numpy as np

from render3d.scene.hints import quoted
from render3d.scene.schema.camera import PLACING_KEYS, CameraNode, OrbitNode
from render3d.scene.schema.values import Vector
from render3d.world.camera.focus import Focus
from render3d.world.camera.lens import LENS_KEYS
from render3d.world.camera.rig import CameraRig
from render3d.world.context import Context
from render3d.world.emitter import Hints, Viewpoint
from render3d.world.graph.scene_graph import SceneGraph
from render3d.world.options import VIEWS

_STUDIO_FOV = 30.0  # with no camera at all: a longer lens, which distorts a product less
_MOST_CHECKED_FRAMES = 10_000


def choose_camera(graph: SceneGraph, hints: Hints, context: Context) -> CameraRig:
    """`context` is the graph's own, or one that holds another camera."""
    written = context.root.camera
    node, viewpoint = written or CameraNode(), None
    if written is not None:
        _check_aim(written, context)
    suggested = hints.camera or CameraNode(fov=None if written or hints.viewpoint else _STUDIO_FOV)
    if context.options.view is not None:
        azimuth, elevation = VIEWS[context.options.view]
        cleared: dict[str, Any] = dict.fromkeys((*PLACING_KEYS, "up", "near", "far"))
        node = replace(replace(node, **cleared), orbit=OrbitNode(azimuth=azimuth, elevation=elevation))
    elif not _keys(node, *PLACING_KEYS):
        viewpoint = hints.viewpoint
        placing = _keys(suggested, *PLACING_KEYS, "up", "near", "far")
        node = replace(node, **placing | _keys(node, "up", "near", "far"))
    elif node.walk is not None and context.options.turntable is not None:
        context.problem(
            node, "walk", "--turntable would swing this camera through walls; leave out one of them"
        )
    # A suggested lens suits the suggested place; a camera that the scene places has the usual one.
    if not _keys(node, *LENS_KEYS) and not (written and _keys(written, *PLACING_KEYS)):
        node = replace(node, **_keys(suggested, *LENS_KEYS))
    viewpoint = viewpoint or _carried_camera(node, graph, context)
    keeps_lens = context.lens_is_given or (written is not None and written.ortho is not None)
    is_side = context.options.view not in (None, "iso") and not keeps_lens
    return CameraRig(node, viewpoint, Focus(node, graph, context), context, is_side)


def _keys(node: CameraNode, *names: str) -> dict[str, Any]:
    """Those of these keys that are set."""
    return {name: getattr(node, name) for name in names if getattr(node, name) is not None}


def _carried_camera(node: CameraNode, graph: SceneGraph, context: Context) -> Viewpoint | None:
    for key, wanted in _keys(node, "walk", "model").items():
        for emitter in graph.emitters:
            if viewpoint := emitter.viewpoint(node):
                return viewpoint
        name = quoted(wanted) if isinstance(wanted, str) else wanted
        message = f"no maze is named {name}" if key == "walk" else f"no model has a camera {name}"
        context.problem(context.root.camera or node, key, message)
    return None


def _check_aim(node: CameraNode, context: Context) -> None:
    """Note a problem if at some frame the camera has no direction to look in."""
    origin = (0.0, 0.0, 0.0)
    ends: tuple[Vector, Vector]
    if node.direction is not None:
        key, ends, fault = "direction", (origin, node.direction), "the direction is [0, 0, 0]"
    elif node.position is not None and node.look_at is not None:
        key, ends, fault = "look_at", (node.position, node.look_at), "the camera looks at its own position"
    elif node.position is not None and node.position != origin:
        key, ends = "position", (node.position, origin)
        fault = 'with no "look_at" or "direction", the camera looks at the origin, which is its own position'
    else:
        return
    timeline = context.new_timeline()
    slots = timeline.bind_each(ends, 3)
    frames = context.sample_frames(_MOST_CHECKED_FRAMES, timeline) if timeline.varies(slots).any() else [0]
    points = timeline.over(np.array(list(map(context.time_of, frames))))[:, slots]
    gaps = np.abs(points[:, 1] - points[:, 0]).max(axis=1)
    for frame in np.array(frames)[gaps <= 1e-14 * gaps.max()][:1].tolist():
        when = f" at frame {frame} (t = {context.time_of(frame):g})" if len(frames) > 1 else ""
        context.problem(node, key, f"{fault}{when}; give it somewhere else to look")
