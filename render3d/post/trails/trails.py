"""The post pass for trails: a fading after-image of whatever moves.

Where objects that never change, the *scenery*, share a frame with *movers*, each of the two is also drawn
alone. That tells where the movers are, so that their trails can lie over a floor.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from render3d.image.frame import Frame
from render3d.image.packing import premultiplied_words
from render3d.image.texture import Texture
from render3d.jit.lanes import Lanes
from render3d.numeric.elementary import power
from render3d.post.request import Draw, FrameRequest
from render3d.post.trails.afterimage import HALF_LIVES, MEMORY_PLANES, finish_frame
from render3d.primitives import adds_light, is_shadow_catcher
from render3d.snapshot import Snapshot
from render3d.world.scene import Scene
from render3d.world.subsets import subset

_NOTHING = Texture(np.zeros((1, 1, 4), np.uint8))
_EMPTY = np.zeros(0, np.int32)


def trail_frames(scene: Scene) -> int:
    """For how many frames an after-image can matter. In a loop, a frame's earlier showings are fainter."""
    frames = math.ceil(min(HALF_LIVES * (scene.trails or 0) * float(scene.fps), scene.frame_count))
    return frames + 2 * scene.motion_blurred


class Trails:
    """Frames are drawn side by side, and then take turns at the after-image."""

    def __init__(self, scene: Scene, half_life: float) -> None:
        self._decay = float(np.float32(power(np.array(0.5), np.array(1 / (half_life * float(scene.fps))))))
        self._compiled, self._joins = scene.raster == "depth", scene.motion_blurred
        self._movers = scene.graph.changing_orders
        scenery = self._part(scene.snapshot(0.0), movers=False).primitives
        self._splits = len(self._movers) > 0 and not all(adds_light(batch).all() for batch in scenery)

    def __call__(self, request: FrameRequest, draw: Draw) -> Frame:
        background = request.snapshot.background
        bare = replace(request, premultiplied=True).changed(lambda each: replace(each, background=_NOTHING))
        frame = draw(bare)
        layers = {"frame": _words(frame), "scenery": _EMPTY, "movers": _EMPTY}
        if self._splits:
            bare = replace(bare, planes=frozenset())
            layers["scenery"] = _words(draw(bare.changed(lambda each: self._part(each, movers=False))))
            layers["movers"] = _words(draw(bare.changed(lambda each: self._part(each, movers=True))))

        first = request.previous_state is None
        state = (
            request.previous_state.result() if request.previous_state else self._new_state(layers["frame"])
        )
        if state.get("texture") is not background:
            rows = np.broadcast_to(premultiplied_words(background), frame.color.shape[:2])
            state["texture"], state["fields"]["background"] = background, rows.flatten()
        settings = {
            "straighten": request.straight,
            "first": first,
            "decay": self._decay,
            "joins": self._joins,
        }
        finish_frame(state["fields"] | layers | settings, self._compiled)
        request.state.set_result(state)
        return frame

    def _part(self, snapshot: Snapshot, movers: bool) -> Snapshot:
        batches = []
        for batch in snapshot.primitives:
            chosen = (np.isin(batch.order, self._movers) & (not is_shadow_catcher(batch))) == movers
            if chosen.any():
                batches.append(batch if chosen.all() else subset(batch, chosen))
        return replace(snapshot, primitives=batches, ground=None if movers else snapshot.ground)

    def _new_state(self, frame: Lanes) -> dict[str, Any]:
        size = MEMORY_PLANES * len(frame)
        return {
            "fields": {
                "memory": np.zeros(size, np.int32),
                "scenery_memory": np.zeros(size * self._splits, np.int32),
            }
        }


def _words(frame: Frame) -> Lanes:
    return frame.color.view(np.int32).reshape(-1)
