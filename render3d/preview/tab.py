"""One open page: answers its messages, each kind on a thread of its own."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, Protocol

from render3d.preview.clips import ClipMaker
from render3d.preview.messages import Message, Request, describe_error, describe_scene
from render3d.preview.pictures import Painter, Picture
from render3d.preview.pointing import Pointer
from render3d.preview.project import Project, Revision
from render3d.preview.subject import Subject
from render3d.preview.worker import Superseded, Worker, as_error

_REPORT_SECONDS = 0.1


class Send(Protocol):
    def __call__(self, message: Message, picture: bytes = b"") -> None:
        """From any thread."""


class Tab:
    def __init__(self, project: Project, send: Send) -> None:
        self._project, self._send = project, send
        self._painter = Painter(project.jobs)
        self._drawing, self._refining, self._pointing = Worker(), Worker(), Worker()
        self._wanted: Request | None = None
        self._describes: object = None
        self._reported_at = 0.0
        self._resting: Subject | None = None
        self._pointer: Pointer | None = None
        self.clips = ClipMaker(send, project.jobs)

    def receive(self, message: Any) -> None:
        """Returns at once. A message of another form raises a ValueError, a TypeError or a LookupError."""
        revision, _, _, draft = self._project.state
        if revision is None:
            return
        match message["type"]:
            case "draw":
                self._wanted = request = Request.parse(message)
                self._drawing.submit(partial(self._draw, draft or revision, request))
            case "point":
                self._pointing.submit(partial(self._point, float(message["x"]), float(message["y"])))
            case "clip":
                self.clips.start(revision, Request.parse(message), message["format"])
            case "cancel":
                self.clips.cancel()
            case _:
                raise ValueError("no such message")

    def close(self) -> None:
        self._wanted = None
        for worker in (self._drawing, self._refining, self._pointing):
            worker.close()
        self.clips.close()

    def _draw(self, revision: Revision, request: Request) -> None:
        with self._answering(request):
            subject = Subject(revision, request, lambda: request is not self._wanted)
            if subject.scene is not self._describes:
                self._describes = subject.scene
                self._send(describe_scene(subject.scene))
            if picture := self._painter.quick(subject, request):
                self._show(request, subject, picture)
            if not (request.moving or revision.is_draft):
                self._refining.submit(partial(self._refine, request, subject))

    def _refine(self, request: Request, subject: Subject) -> None:
        """On a thread of its own, so that a drag never waits for a resting picture."""
        with self._answering(request):
            pictures = self._painter.resting(subject, partial(self._report, request))
            while request is self._wanted and (picture := next(pictures, None)):
                self._show(request, subject, picture)

    @contextmanager
    def _answering(self, request: Request) -> Iterator[None]:
        try:
            yield
        except Superseded:
            raise
        except Exception as error:
            problems = describe_error(as_error(error))
            self._send({"type": "refused", "number": request.number, "problems": problems})

    def _show(self, request: Request, subject: Subject, picture: Picture) -> None:
        if picture.resting:
            self._resting = subject
        facts = {"number": request.number, "resting": picture.resting, "exact": picture.exact}
        self._send({"type": "picture", **facts, **subject.describe(picture.resting)}, picture.data)
        subject.revision.drawn.set()

    def _report(self, request: Request, paths: int, share: float) -> None:
        """From the threads that trace light, which stop as soon as another picture is wanted."""
        if request is not self._wanted:
            raise Superseded
        if (now := time.monotonic()) > self._reported_at + _REPORT_SECONDS:
            self._reported_at = now
            self._send({"type": "refining", "number": request.number, "paths": paths, "share": share})

    def _point(self, across: float, down: float) -> None:
        found = None
        try:
            if subject := self._resting:
                if self._pointer is None or self._pointer.subject is not subject:
                    self._pointer = Pointer(subject)
                found = self._pointer.at(across, down)
        finally:
            self._send({"type": "pointed", "x": across, "y": down, "object": found})
