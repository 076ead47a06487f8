"""The examples on the pages about commands, outputs, batches and Python."""

import re
import shlex
import shutil
import struct
import subprocess
from pathlib import Path

import pytest

from render3d.cli.main import cli
from tests.running import save

DOCS = Path(__file__).parents[1] / "docs"
STL = bytes(80) + struct.pack("<I12fH", 1, *(0, 0, 0), *(0, 0, 0), *(1, 0, 0), *(0, 1, 1), 0)


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)


@pytest.fixture(autouse=True)
def files(run):
    save("scene.yaml", "size: [64, 36]\nduration: 0.2\nobjects: [{type: box}]")
    Path("parts").mkdir()
    for path in ("part.stl", "parts/part.stl"):
        Path(path).write_bytes(STL)
    save("card.yaml", *blocks("batch.md", "yaml"))
    save("guests.csv", *blocks("batch.md", "csv"))


@pytest.mark.parametrize("page", ["commands.md", "output.md", "batch.md"])
def test_commands(run, page):
    lines = "".join(blocks(page, "sh")).splitlines()
    assert lines
    for line in lines:
        status, _, error = run(*shlex.split(line.partition(" > ")[0])[1:])
        assert status == 0, f"{line}\n{error}"


@pytest.mark.parametrize(
    "code",
    [*blocks("python.md", "python"), *blocks("data.md", "python")],
    ids=["tour", "dict", "arrays", "renderer", "errors", "data"],
)
def test_python(code):
    exec(code, {})  # the examples assert what they show


@pytest.mark.parametrize(
    ("command", "pages"), [("render", ["commands.md"]), ("batch", ["commands.md", "batch.md"])]
)
def test_every_option_is_documented(command, pages):
    text = "".join((DOCS / page).read_text(encoding="utf-8") for page in pages)
    for option in cli.get_command(None, command).params[1:]:
        assert any(f"`{name}" in text for name in option.opts)


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_the_workflow_passes_actionlint():
    save("render.yml", *blocks("ci.md", "yaml"))
    result = subprocess.run(["actionlint", "render.yml"], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
