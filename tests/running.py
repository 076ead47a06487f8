"""Running the commands as users do."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest
from PIL import Image

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs file names that differ by case")
RENDER3D = (sys.executable, "-m", "render3d")
TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"


def wall(material, **keys):
    """A tiny scene that one unlit plane fills, so that every pixel is known."""
    plane = {"type": "plane", "size": [9, 9], "material": {"shading": "unlit", **material}}
    camera = {"position": [0, 0, 1], "look_at": [0, 0, 0]}
    return {"size": [32, 24], "raster": "pillow", "camera": camera, "objects": [plane], **keys}


def fading(frames=5, **keys):
    """Frame n is the grey of level n."""
    levels = [[number / 10, f"rgb({number}, {number}, {number})"] for number in range(min(frames, 256))]
    return wall({"color": {"keys": levels, "ease": "step"}}, fps=10, duration=frames / 10, **keys)


def save(path, content):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, tuple):
        Image.new("RGB", (2, 2), content).save(path)
    else:
        path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")


def color_of(path):
    with Image.open(path) as image:
        return image.convert("RGB").getpixel((16, 12))


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@contextmanager
def started(*command, **options):
    with subprocess.Popen(command, **{"stderr": subprocess.PIPE, "text": True, **options}) as process:
        try:
            yield process
        finally:
            process.kill()
