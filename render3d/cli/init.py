"""`render3d init`: copy an example scene, with the files that it uses."""

import filecmp
from itertools import takewhile
from pathlib import Path

import click

from render3d.cli.console import answer, say
from render3d.errors import OutputError

# A wheel has scenes/ inside the package, and a clone has it beside.
_PACKAGE = Path(__file__).resolve().parents[1]
GALLERY = (_PACKAGE if (_PACKAGE / "scenes").is_dir() else _PACKAGE.parent) / "scenes"
DEFAULT_EXAMPLE = "crate"

EXAMPLES = """\b
Examples:
  render3d init
  render3d init --list
  render3d init confetti
"""


@click.command(epilog=EXAMPLES)
@click.argument("example", default=DEFAULT_EXAMPLE)
@click.option("--list", "listing", is_flag=True, help="List the examples.")
def init(example: str, listing: bool) -> None:
    """Copy an example scene here, with the files that it uses.

    EXAMPLE is "crate" by default. No file is ever overwritten.
    """
    scenes = {path.stem: path for path in sorted(GALLERY.glob("*.yaml"))}
    if listing:
        for name, path in scenes.items():
            answer(f"{name:{max(map(len, scenes))}}  {_first_sentence(path)}")
        return
    scene = scenes.get(example.lower().removesuffix(".yaml"))
    if scene is None:
        raise click.UsageError(f"there is no example {example!r}; choose from {', '.join(scenes)}")
    _copy_here(scene)
    say(f"now try: render3d render {scene.name}")


def _first_sentence(scene: Path) -> str:
    comment = takewhile(lambda line: line.startswith("#"), scene.read_text(encoding="utf-8").splitlines())
    return " ".join(line.lstrip("# ") for line in comment).partition(". ")[0].removesuffix(".")


def _copy_here(scene: Path) -> None:
    from render3d.output.staging import write_whole
    from render3d.world.loading import load_scene

    used = [path.resolve() for path in load_scene(scene).files]
    # The table for a batch of it, and the licences of its assets.
    beside = [scene.with_suffix(".csv"), *(path.with_name("LICENSE.txt") for path in used)]
    used += filter(Path.exists, beside)
    copies = {path.relative_to(GALLERY): path for path in used if path.is_relative_to(GALLERY)}
    present = [copy for copy in copies if copy.exists() or copy.is_symlink()]
    for copy in present:
        if not (copy.exists() and filecmp.cmp(copy, copies[copy], shallow=False)):
            raise OutputError(f"{copy}: a different file has this name; move it, or use another folder")
    for copy, original in copies.items():
        if copy not in present:
            write_whole(copy, original.read_bytes())
        answer(f"{copy} (already here)" if copy in present else copy)
