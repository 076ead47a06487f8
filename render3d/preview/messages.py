"""What the page asks for, and how scenes and errors are described to it."""

import math
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from render3d.errors import Problem, Render3dError, SceneError
from render3d.limits import MAX_SCENE_FILE_BYTES
from render3d.preview.cameras import View
from render3d.textfiles import read_text
from render3d.world.montage import Montage
from render3d.world.scene import Scene

Message: TypeAlias = dict[str, Any]

_LINES_AROUND = 1
_EXCERPT_WIDTH = 240


@dataclass(frozen=True)
class Request:
    """All that a tab wants to see. The server keeps none of it from one request to the next."""

    number: int
    time: float
    moving: bool  # so speed counts for more than exact pixels
    playing: bool
    waited: bool  # it was due before the last one was answered
    views: dict[int, View]  # by shot, for those whose camera has been steered
    params: dict[str, str]  # the changed ones, as typed

    @staticmethod
    def parse(data: Any) -> "Request":
        if not 0 <= (time := float(data["time"])) < math.inf:
            raise ValueError("no such time")
        views = {int(shot): View.parse(view) for shot, view in data["views"].items()}
        params = {name: str(text) for name, text in data["params"].items()}
        moving, playing, waited = (bool(data.get(name)) for name in ("moving", "playing", "waited"))
        return Request(int(data["number"]), time, moving, playing, waited, views, params)

    def frame_of(self, scene: Scene) -> int:
        return min(round(min(self.time, scene.duration) * scene.fps), scene.frame_count - 1)


def spans_of(scene: Scene) -> list[range]:
    """The frames of each shot."""
    return scene.spans if isinstance(scene, Montage) else [range(scene.frame_count)]


def describe_scene(scene: Scene) -> Message:
    keys: set[int] = set()
    for shot, span in zip(scene.shots, spans_of(scene), strict=True):
        frames = np.round(shot.graph.context.timeline.key_times() * float(scene.fps))
        frames = frames[(frames >= 0) & (frames <= len(span))] + span.start
        keys.update(np.minimum(frames, scene.frame_count - 1).astype(int).tolist())
    return {
        "type": "scene",
        "name": scene.name,
        "size": scene.size,
        "fps": float(scene.fps),
        "frames": scene.frame_count,
        "shots": [(span.start, span.stop) for span in spans_of(scene)] if isinstance(scene, Montage) else [],
        "keys": sorted(keys),
    }


def describe_error(error: Render3dError | None) -> list[Message]:
    """Each problem with its place, and the lines around it."""
    if error is None:
        return []
    problems = error.problems if isinstance(error, SceneError) else [Problem(str(error))]

    @cache
    def lines_of(file: str) -> list[str]:
        with suppress(Render3dError):
            if Path(file) in error.files:
                return read_text(Path(file), "scene", MAX_SCENE_FILE_BYTES).split("\n")
        return []

    def excerpt(problem: Problem) -> list[tuple[int, str]]:
        lines = lines_of(problem.file) if problem.line else []
        first, start = max(problem.line - _LINES_AROUND, 1), max(problem.column - _EXCERPT_WIDTH // 2, 0)
        around = lines[first - 1 : problem.line + _LINES_AROUND]
        return list(enumerate((line[start : start + _EXCERPT_WIDTH].rstrip() for line in around), first))

    return [asdict(problem) | {"excerpt": excerpt(problem)} for problem in problems]
