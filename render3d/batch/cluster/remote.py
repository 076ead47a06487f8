"""What runs on a cluster's workers, which see none of the client's files."""

import tempfile
import threading
from collections.abc import Callable, Sequence
from contextlib import chdir, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

from render3d.api import describe_clip
from render3d.batch.notices import collected
from render3d.errors import Render3dError
from render3d.output.targets import Target
from render3d.output.writer import ClipSpec
from render3d.output.writing import Convert, write_clip
from render3d.process import disable_eager_trimming
from render3d.render.renderer import frame_source
from render3d.world.loading import load_scene
from render3d.world.options import Options
from render3d.world.scene import Scene

Outcome: TypeAlias = tuple[Any, list[tuple[int, str]]]  # a result, and the level and text of what was logged

_KEPT_SCENES = 2
_scenes: dict[str, Scene] = {}
_loading = threading.Lock()


@dataclass(frozen=True)
class SceneRequest:
    """What a worker needs to load a scene. Its files' contents travel beside it, in the order of `paths`."""

    key: str
    paths: tuple[str, ...]  # from the client's working folder, the scene's own first
    working_folder: tuple[str, ...]  # that folder's names, since a path may leave it and come back
    options: Options


def perform(request: SceneRequest, work: Callable[[Scene], Any], contents: Sequence[bytes]) -> Outcome:
    """Load the scene, or find it among the last few, and call `work` with it."""
    return _perform(_scene(request, contents), work)


def render_alone(
    request: SceneRequest, contents: Sequence[bytes], targets: Sequence[Target], _: object
) -> Outcome:
    """A still model's clip and files. Its one file comes in the call itself, so the last argument is empty.

    None instead if the model needs another file or has a fault: only the client can then tell what is so.
    """
    scene = None
    with _loading, collected(this_thread_only=True) as doubts, suppress(Render3dError):
        scene = _load(request, contents)
    if scene is None or doubts or scene.missing or len(scene.files) > 1 or scene.animated:
        return None, []
    clip = describe_clip(frame_source(scene), range(1))
    return _perform(scene, lambda scene: (clip, write_files(clip, targets, scene)))


def _perform(scene: Scene, work: Callable[[Scene], Any]) -> Outcome:
    with collected() as notices:
        result = work(scene)
    return result, notices


def draw_range(numbers: Sequence[int], convert: Convert, scene: Scene) -> list[Any]:
    return list(frame_source(scene, jobs=1).draw(numbers, convert))  # Dask gives each core a task of its own


def write_files(clip: ClipSpec, targets: Sequence[Target], scene: Scene) -> list[bytes]:
    """The content of each target, none of which is a sequence."""
    with tempfile.TemporaryDirectory() as folder:
        here = [replace(target, path=Path(folder, target.path.name), label=target.name) for target in targets]
        write_clip(
            replace(clip, inputs=(), jobs=1), here, frame_source(scene, jobs=1, in_this_thread=True).draw
        )
        return [target.path.read_bytes() for target in here]


def _scene(request: SceneRequest, contents: Sequence[bytes]) -> Scene:
    with _loading:
        scene = _scenes.pop(request.key, None) or _load(request, contents)
        _scenes[request.key] = scene
        if len(_scenes) > _KEPT_SCENES:
            del _scenes[next(iter(_scenes))]
        return scene


def _load(request: SceneRequest, contents: Sequence[bytes]) -> Scene:
    """Lay the files out as the client has them, and load from its working folder, which models may read."""
    disable_eager_trimming()
    with tempfile.TemporaryDirectory() as root:
        spare = ["_"] * max(Path(path).parts.count("..") for path in request.paths)  # keeps ".." inside root
        folder = Path(root, *spare, *request.working_folder)
        folder.mkdir(parents=True, exist_ok=True)
        for path, content in zip(request.paths, contents, strict=True):
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(content)
        with chdir(folder):
            scene = load_scene(request.paths[0], request.options)
    if unread := set(map(Path, request.paths)) - set(scene.files):
        raise Render3dError(f"{min(unread)}: the worker could not use this file")
    return scene
