"""What runs on a cluster's workers, which see none of the client's files."""

import pickle
import tempfile
import threading
from collections.abc import Callable, Sequence
from contextlib import chdir, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from isal import isal_zlib

from render3d.api import describe_clip
from render3d.batch.notices import collected
from render3d.errors import Render3dError
from render3d.output.targets import Target
from render3d.output.writer import Clip
from render3d.output.writing import Convert, write_clip
from render3d.process import disable_eager_trimming
from render3d.render.frames import draw_frames
from render3d.version import __version__
from render3d.world.loading import load_scene
from render3d.world.options import Options
from render3d.world.scene import Scene

_KEPT_SCENES = 2
_scenes: dict[str, Scene] = {}
_loading = threading.Lock()


@dataclass(frozen=True)
class Parcel:
    """A scene's description. Its files' contents travel beside it, in the order of `paths`."""

    key: str
    version: str
    paths: tuple[str, ...]  # from the client's working folder, the scene's own first
    working_folder: tuple[str, ...]  # that folder's names, since a path may leave it and come back
    options: Options


def perform(parcel: Parcel, contents: Sequence[bytes], work: Callable[[Scene], Any]) -> bytes:
    """`work(scene)` and what it logged, packed for `unpack`."""
    return _perform(_scene(parcel, contents), work)


def render_alone(parcel: Parcel, contents: Sequence[bytes], targets: Sequence[Target]) -> bytes:
    """A still model's clip and files, packed for `unpack`.

    None instead if the model needs another file or has a fault: only the client can then tell what is so.
    """
    scene = None
    with _loading, collected(this_thread_only=True) as doubts, suppress(Render3dError):
        scene = _load(parcel, contents)
    if scene is None or doubts or scene.missing or len(scene.files) > 1 or scene.animated:
        return _pack(None, [])
    clip = describe_clip(scene, range(1))
    return _perform(scene, lambda scene: (clip, write_files(clip, targets, scene)))


def _perform(scene: Scene, work: Callable[[Scene], Any]) -> bytes:
    with collected() as notices:
        result = work(scene)
    return _pack(result, notices)


def _pack(result: object, notices: list[tuple[int, str]]) -> bytes:
    return isal_zlib.compress(pickle.dumps((result, notices), protocol=5), 1)


def unpack(packed: bytes) -> tuple[Any, list[tuple[int, str]]]:
    result, notices = pickle.loads(isal_zlib.decompress(packed))
    return result, notices


def draw_range(numbers: Sequence[int], convert: Convert, scene: Scene) -> list[Any]:
    return list(draw_frames(scene, numbers, convert, 1))  # Dask gives each core a task of its own


def write_files(clip: Clip, targets: Sequence[Target], scene: Scene) -> list[bytes]:
    """The content of each target, none of which is a sequence."""
    with tempfile.TemporaryDirectory() as folder:
        here = [replace(target, path=Path(folder, target.path.name), label=target.name) for target in targets]
        write_clip(
            replace(clip, inputs=(), jobs=1), here, partial(draw_frames, scene, jobs=1, in_this_thread=True)
        )
        return [target.path.read_bytes() for target in here]


def _scene(parcel: Parcel, contents: Sequence[bytes]) -> Scene:
    with _loading:
        scene = _scenes.pop(parcel.key, None) or _load(parcel, contents)
        _scenes[parcel.key] = scene
        if len(_scenes) > _KEPT_SCENES:
            del _scenes[next(iter(_scenes))]
        return scene


def _load(parcel: Parcel, contents: Sequence[bytes]) -> Scene:
    """Lay the files out as the client has them, and load from its working folder, which models may read."""
    if parcel.version != __version__:  # a worker that joined after the client's check
        raise Render3dError(f"a worker has render3d {__version__}, not {parcel.version}")
    disable_eager_trimming()
    with tempfile.TemporaryDirectory() as root:
        spare = ["_"] * max(Path(path).parts.count("..") for path in parcel.paths)  # keeps ".." inside root
        folder = Path(root, *spare, *parcel.working_folder)
        folder.mkdir(parents=True, exist_ok=True)
        for path, content in zip(parcel.paths, contents, strict=True):
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(content)
        with chdir(folder):
            scene = load_scene(parcel.paths[0], parcel.options)
    if unread := set(map(Path, parcel.paths)) - set(scene.files):
        raise Render3dError(f"{min(unread)}: the worker could not use this file")
    return scene
