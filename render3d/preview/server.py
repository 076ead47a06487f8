"""The HTTP and WebSocket server. It serves the page, its pictures and its clips, to this user alone."""

import asyncio
import errno
import json
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from http.client import responses
from pathlib import Path
from typing import Any

from tornado.httpserver import HTTPServer
from tornado.iostream import StreamClosedError
from tornado.netutil import bind_sockets
from tornado.web import Application, HTTPError, RequestHandler
from tornado.websocket import WebSocketClosedError, WebSocketHandler

from render3d.errors import Render3dError
from render3d.preview.clips import CLIP_FORMATS
from render3d.preview.entrance import ADDRESS, Entrance
from render3d.preview.messages import Message, describe_error
from render3d.preview.project import Project, State
from render3d.preview.settings import controls
from render3d.preview.tab import Tab

USUAL_PORTS = range(7330, 7350)

_HOST_NAMES = (ADDRESS, "localhost")
_PAGE = {path.name: path for path in (Path(__file__).parent / "page").iterdir()}
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}
_CHUNK_BYTES = 2**20
_REFUSAL = "Open the whole address that `render3d preview` printed. Each run has a new one.\n"


def listen(port: int | None) -> list[socket.socket]:
    """Without a port, the first of the usual ones that is free. 0 is any."""
    for each in (*USUAL_PORTS, 0) if port is None else [port]:
        try:
            return bind_sockets(each, ADDRESS)
        except OSError as error:
            reason = "another program uses it" if error.errno == errno.EADDRINUSE else error.strerror
    raise Render3dError(f"cannot listen on port {each}: {reason}; choose another, or leave out --port")


def serve(
    project: Project, sockets: list[socket.socket], entrance: Entrance, on_change: Callable[[State], None]
) -> None:
    """Runs until it is interrupted."""
    connections: set[_Connection] = set()

    async def run() -> None:
        loop = asyncio.get_running_loop()

        def announce(state: State) -> None:
            for connection in connections:
                connection.announce(state)

        def changed(state: State) -> None:
            with suppress(RuntimeError):  # the loop has ended
                loop.call_soon_threadsafe(announce, state)
            on_change(state)

        shared = {"project": project, "connections": connections, "entrance": entrance}
        routes: Any = [
            ("/[^/]+/socket", _Connection, shared),
            ("/[^/]+/clip/(.+)", _Clip, shared),
            ("/[^/]*/?(.*)", _Page, shared),
        ]
        HTTPServer(Application(routes, log_function=lambda handler: None)).add_sockets(sockets)
        threading.Thread(target=project.follow, args=[changed], daemon=True).start()
        await asyncio.Event().wait()

    try:
        asyncio.run(run())
    finally:
        project.close()
        for connection in list(connections):
            connection.tab.close()


class _Local(RequestHandler):
    """Refuses a request that lacks the token, names another host (DNS rebinding), or comes from a site."""

    def initialize(self, project: Project, connections: set["_Connection"], entrance: Entrance) -> None:
        self.project, self.connections, self.entrance = project, connections, entrance

    def set_default_headers(self) -> None:
        for name, value in _HEADERS.items():
            self.set_header(name, value)

    def prepare(self) -> None:
        own, headers = f"http://{self.request.host}", self.request.headers
        is_foreign = headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
        token, slash, name = self.request.path[1:].partition("/")
        is_link = headers.get("Sec-Fetch-Dest") == "document" and not name
        # Any port will do, so that a tunnel may lead here.
        is_local = "Host" in headers and self.request.host_name in _HOST_NAMES
        if not is_local or headers.get("Origin", own) != own or (is_foreign and not is_link):
            raise HTTPError(403)
        is_admitted = self.entrance.admits(token)
        if (is_admitted and not slash) or self.entrance.redeems(token):
            self.redirect(self.entrance.path)
        elif not is_admitted:
            raise HTTPError(403)

    def write_error(self, status_code: int, **kwargs: Any) -> None:
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        self.finish(_REFUSAL if status_code == 403 else responses[status_code])


class _Page(_Local):
    def get(self, name: str) -> None:
        if (path := _PAGE.get(name or "index.html")) is None or path.suffix not in _TYPES:
            raise HTTPError(404)
        self.set_header("Content-Type", f"{_TYPES[path.suffix]}; charset=utf-8")
        self.write(path.read_bytes())


class _Clip(_Local):
    async def get(self, secret: str) -> None:
        paths = (connection.tab.clips.finished.get(secret) for connection in self.connections)
        if (path := next(filter(None, paths), None)) is None:
            raise HTTPError(404)
        self.set_header("Content-Type", "application/octet-stream")
        self.set_header("Content-Length", path.stat().st_size)
        with path.open("rb") as file, suppress(StreamClosedError):
            while chunk := file.read(_CHUNK_BYTES):
                self.write(chunk)
                await self.flush()


class _Connection(_Local, WebSocketHandler):
    """Messages are JSON. That of a picture is followed by its file, as a binary one."""

    def open(self, *args: str, **kwargs: str) -> None:
        self.set_nodelay(True)
        self._loop = asyncio.get_running_loop()
        self.tab = Tab(self.project, self._send)
        self.connections.add(self)
        self.announce(self.project.state)

    def announce(self, state: State) -> None:
        files: Message = {"type": "files", "source": str(self.project.source), "formats": CLIP_FORMATS}
        files |= {"loaded": state.revision is not None, "draft": state.draft is not None}
        if newest := state.draft or state.revision:
            files["params"] = controls(newest.scene.params)
        problems = {"problems": describe_error(state.error), "notices": state.notices}
        self._write(json.dumps(files | problems))

    def on_message(self, message: str | bytes) -> None:
        try:
            self.tab.receive(json.loads(message))
        except (ValueError, TypeError, LookupError, AttributeError, OverflowError):
            self.close(1003, "not a message of the preview's page")

    def on_close(self) -> None:
        if self in self.connections:
            closed = self._loop.run_in_executor(None, self.tab.close)
            closed.add_done_callback(lambda _: self.connections.discard(self))

    def _send(self, message: Message, picture: bytes = b"") -> None:
        text = json.dumps(message)
        with suppress(RuntimeError):  # the loop has ended
            self._loop.call_soon_threadsafe(self._write, text, picture)

    def _write(self, text: str, picture: bytes = b"") -> None:
        with suppress(WebSocketClosedError):
            parts: list[str | bytes] = [text, picture] if picture else [text]
            for part in parts:
                sent = self.write_message(part, binary=part is picture)
                sent.add_done_callback(
                    lambda sent: sent.cancelled() or sent.exception()
                )  # the tab has closed
