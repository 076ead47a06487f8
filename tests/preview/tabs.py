"""A preview in this process, with a stand-in for its page; and one started as users do."""

import io
import queue
import subprocess
import threading
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image

from render3d.preview.project import Project
from render3d.preview.tab import Tab
from render3d.world.options import Options
from tests.running import RENDER3D, started


def pixels_of(file):
    return np.asarray(Image.open(io.BytesIO(file) if isinstance(file, bytes) else file).convert("RGBA"))


def request(time=0, views=None, params=None, moving=False, playing=False, number=1, type="draw"):
    return locals() | {"views": views or {}, "params": params or {}}


class FakePage:
    def __init__(self, project, states):
        self.project, self.states, self.messages = project, states, queue.Queue()
        self.tab = Tab(project, lambda message, file=b"": self.messages.put(message | {"file": file}))
        self.scene = None

    def next(self, *types):
        while (message := self.messages.get(timeout=120))["type"] not in types:
            self.scene = message if message["type"] == "scene" else self.scene
        return message

    def draw(self, **wanted):
        """The last answer, with the `pixels` of its picture."""
        self.tab.receive(request(**wanted))
        answer = self.next("picture", "refused")
        while not (wanted.get("moving") or answer.get("exact", True)):
            answer = self.next("picture", "refused")
        return answer | {"pixels": pixels_of(answer["file"]) if answer["file"] else None}

    def point(self, x, y):
        """At the centre of a pixel."""
        width, height = self.scene["size"]
        self.tab.receive({"type": "point", "x": (x + 0.5) / width, "y": (y + 0.5) / height})
        return self.next("pointed")["object"]

    def reloaded(self, is_wanted=lambda state: not (state.error or state.draft)):
        while not is_wanted(state := self.states.get(timeout=60)):
            pass
        return state


@contextmanager
def previewing(source, **options):
    project, states = Project(Path(source), Options(**options)), queue.Queue()
    threading.Thread(target=project.follow, args=[states.put], daemon=True).start()
    page = FakePage(project, states)
    try:
        page.reloaded(lambda state: True)
        yield page
    finally:
        page.tab.close()
        project.close()


@contextmanager
def serving(source, *arguments, **options):
    """The command's process, with the `address` that it has printed."""
    command = (*RENDER3D, "preview", str(source), "--no-open", *(arguments or ("--port", "0")))
    with started(*command, stdout=subprocess.PIPE, **options) as process:
        process.address = process.stdout.readline().strip()
        yield process
