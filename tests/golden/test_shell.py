import ntpath
import os
import shutil
import subprocess

import pytest

from render3d.golden.record import source_path
from render3d.golden.shell import shell_command


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        (r"C:\scenes\a.yaml", r"C:\scenes\a.yaml"),
        ("my scenes", '"my scenes"'),
        ("it's", '"it\'s"'),
        ("R&D^(1)|<>", '"R&D^(1)|<>"'),
        ("*.glb", '"*.glb"'),
        ("my scenes\\", '"my scenes\\\\"'),
        ('text="a & b"', '"text=""a & b"""'),
        ('a\\"b', '"a\\\\""b"'),
        ("a%PATH%b", '"a"^%"PATH"^%"b"'),
        ("", '""'),
    ],
)
def test_quoting_for_cmd_exe(word, quoted):
    assert shell_command(["render3d", word], "win32") == f"render3d {quoted}"


@pytest.mark.skipif(os.name != "posix" or not shutil.which("bash"), reason="needs bash")
def test_a_posix_command_is_one_line_and_gives_its_words_back():
    words = ["a b", "it's", "$(x) *", "a\nb'\\1é\x1b"]
    command = shell_command(["printf", r"%s\0", *words], "linux")
    assert command.isprintable()
    assert subprocess.check_output(["bash", "-c", command]).decode().split("\0")[:-1] == words


@pytest.mark.parametrize(
    ("folder", "way"),
    [
        (r"c:\p\golden", "../scenes/a.yaml"),
        (r"D:\golden", "C:/p/scenes/a.yaml"),
        (r"\\nas\x", "C:/p/scenes/a.yaml"),
    ],
)
def test_the_way_to_a_source_on_windows(folder, way):
    assert source_path(r"C:\p\scenes\a.yaml", folder, ntpath) == way
