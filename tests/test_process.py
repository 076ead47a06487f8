"""Process-wide settings: the command line makes them, and the library does not."""

import io
import os
import platform
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from tests.running import RENDER3D, save, wall

# What the libraries below do when they are imported is their own affair.
HOST = """
import ctypes, decimal, gc, locale, logging, os, platform, signal, sys, warnings
import llvmlite.binding, numpy, PIL.Image, PIL.ImageFile, PIL._imaging, yaml

def state():
    root, handler = logging.getLogger(), None
    if sys.platform == "linux":
        swap = ctypes.CDLL(PIL._imaging.__file__).TIFFSetErrorHandler
        swap.restype, swap.argtypes = ctypes.c_void_p, [ctypes.c_void_p]
        swap(handler := swap(None))
    return (
        gc.isenabled(), gc.get_threshold(), gc.get_freeze_count(), list(warnings.filters), dict(os.environ),
        root.level, list(root.handlers), logging.getLogger("render3d").level, handler, numpy.geterr(),
        [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)], os.getcwd(), sys.path[:],
        sys.getrecursionlimit(), sys.getswitchinterval(), sys.stdout.encoding, sys.stdout.errors,
        PIL.Image.MAX_IMAGE_PIXELS, PIL.ImageFile.LOAD_TRUNCATED_IMAGES, repr(decimal.getcontext()),
        locale.setlocale(locale.LC_ALL), len(yaml.SafeLoader.yaml_constructors),
    )

before = state()
gc.disable = warnings.catch_warnings = None  # nor for a moment, which other threads would feel
import render3d
render3d.render_to("a.json", "frames/")
render3d.compare_images("frames", "frames")
assert state() == before, [pair for pair in zip(before, state()) if pair[0] != pair[1]]
"""
# Prints whether glibc gives a 24 MB block pages of its own, as it does until it is told otherwise.
MAPS_LARGE_BLOCKS = """
import ctypes
class Statistics(ctypes.Structure):
    _fields_ = [(name, ctypes.c_int) for name in "a b c mapped_blocks e f g h i j".split()]
libc = ctypes.CDLL(None)
libc.mallinfo.restype = Statistics
count = libc.mallinfo().mapped_blocks
libc.malloc(24 << 20)
print(libc.mallinfo().mapped_blocks > count)
"""


def python(program):
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, env=environment)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@pytest.fixture(autouse=True)
def scene(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save("t.tiff", (1, 2, 3))
    save("a.json", wall({"texture": "t.tiff", "opacity": {"expr": "1or t"}}, raster="depth"))


def test_the_library_leaves_its_host_as_it_was():
    python(HOST)


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="needs glibc")
def test_only_the_command_line_tunes_malloc():
    assert python("import render3d; render3d.render_frame('a.json')" + MAPS_LARGE_BLOCKS) == "True"
    assert python("import render3d.process as it; it.configure_process()" + MAPS_LARGE_BLOCKS) == "False"


@pytest.mark.parametrize("command", [("render", "-o", "a.png"), ("batch", "--out-dir", "out")])
def test_the_commands_print_only_their_own_messages(command):
    buffer = io.BytesIO()
    Image.effect_noise((64, 64), 50).save(buffer, "TIFF", compression="tiff_adobe_deflate")
    Path("t.tiff").write_bytes(buffer.getvalue()[:8] + bytes(20) + buffer.getvalue()[28:])
    environment = os.environ | {"PYTHONWARNINGS": "default"}
    error = subprocess.run([*RENDER3D, *command, "a.json"], capture_output=True, env=environment).stderr
    assert b"cannot read the image" in error
    assert b"decimal literal" not in error
    assert sys.platform == "win32" or b"ZIPDecode" not in error  # there libtiff's handler is out of reach


def test_a_name_that_the_output_cannot_encode_is_escaped():
    save("\u7bb1.json", wall({}))
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    done = subprocess.run([*RENDER3D, "check", "\u7bb1.json"], capture_output=True, env=environment)
    assert done.returncode == 0
    assert b"\\u7bb1.json" in done.stdout


def test_arguments_and_piped_names_arrive_as_they_are():
    """Windows has no shell that expands arguments, and gives a pipe no Unicode by default."""
    name, environment = "in/${A}%A%\u7bb1.json", os.environ | {"A": "expanded"}
    save(name, wall({}))
    assert Path(name).name in subprocess.check_output([*RENDER3D, "check", name], env=environment).decode()
    subprocess.run([*RENDER3D, "batch", "*/*.json", "--out-dir", "out"], check=True)
    assert Path("out", name).with_suffix(".png").exists()  # an expanded glob would lose the folder
