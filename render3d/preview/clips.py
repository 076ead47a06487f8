"""Renders a tab's whole clip to a temporary file, which its browser then downloads."""

import secrets
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from render3d.api import write_frames
from render3d.errors import logged
from render3d.output.targets import FORMATS, Target
from render3d.preview.messages import Message, Request
from render3d.preview.project import Revision
from render3d.preview.subject import Subject
from render3d.preview.worker import Superseded, Worker, as_error
from render3d.render.renderer import Renderer

CLIP_FORMATS = tuple(name for name, kind in FORMATS.items() if kind.animated)
_CLEAN_UP_SECONDS = 1.5


class ClipMaker:
    """Makes one clip at a time, and keeps only the last."""

    def __init__(self, send: Callable[[Message], None], jobs: int | None) -> None:
        self._send, self._jobs, self._worker = send, jobs, Worker()
        self._folder: Path | None = None
        self.finished: dict[str, Path] = {}  # by the secret in its address

    def start(self, revision: Revision, request: Request, suffix: str) -> None:
        if suffix not in CLIP_FORMATS:
            raise ValueError("no such format")
        self._folder = folder = self._folder or Path(tempfile.mkdtemp(prefix="render3d-preview-"))
        self._worker.submit(lambda: self._make(revision, request, folder / f"clip.{suffix}"))

    def cancel(self) -> None:
        self._worker.submit(lambda: self._send({"type": "clip", "state": "cancelled"}))

    def close(self) -> None:
        """Waits a moment for a clip under way to stop its encoder."""
        self._worker.close()
        self._worker.join(_CLEAN_UP_SECONDS)
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)

    def _make(self, revision: Revision, request: Request, path: Path) -> None:
        def progress(done: int, total: int) -> None:
            subject.stop_if_superseded()
            self._send({"type": "clip", "state": "rendering", "done": done, "total": total})

        try:
            while self.finished:
                self.finished.popitem()[1].unlink()
            subject = Subject(revision, request, self._worker.is_superseded)
            scene = subject.clip()
            progress(0, scene.frame_count)
            target = Target(path, path.suffix[1:], label=scene.name + path.suffix)
            with logged() as records:
                renderer = Renderer(scene, jobs=self._jobs)
                renderer.checkpoint = subject.stop_if_superseded
                write_frames(renderer, [target], range(scene.frame_count), self._jobs, progress)
            self.finished[secret := secrets.token_urlsafe()] = path
            file = {"address": f"clip/{secret}", "name": target.name, "bytes": path.stat().st_size}
            self._send(
                {"type": "clip", "state": "done", "notices": [each.getMessage() for each in records], **file}
            )
        except Superseded:
            raise
        except Exception as error:
            self._send({"type": "clip", "state": "failed", "message": str(as_error(error))})
