"""Builds the release wheel, which carries every kernel ready-made: `python -m tools.build_wheel [FOLDER]`."""

import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Sequence
from pathlib import Path

import click

from render3d.jit import prebuilt
from render3d.jit.building import compile_kernels
from render3d.jit.kernels import KERNELS, Kernel, kernel_named

ROOT = Path(__file__).resolve().parents[1]
_SOURCES = ("render3d", "scenes", "pyproject.toml", "README.md")


def add_kernels(tree: Path, kernels: Sequence[Kernel]) -> None:
    """Compile kernels for every target, into a copy of the source tree."""
    top = tree / prebuilt.FOLDER.resolve().relative_to(ROOT)
    targets = {top / prebuilt.folder_name(target): target for target in prebuilt.TARGETS}
    for folder in targets:
        folder.mkdir(parents=True)
    compile_kernels(kernels, targets)


def _copy_sources(tree: Path) -> None:
    for name in _SOURCES:
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, tree / name, ignore=shutil.ignore_patterns("__pycache__", "outputs"))
        else:
            shutil.copy(ROOT / name, tree)


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), default=ROOT / "dist")
def main(folder: Path) -> None:
    """Build one wheel for all platforms into FOLDER, which is dist/ unless given."""
    os.environ |= {
        "NUMBA_BOUNDSCHECK": "0",
        "PYTHONHASHSEED": "0",
    }  # numba's output follows the order of sets
    with tempfile.TemporaryDirectory() as scratch:
        tree = Path(scratch)
        _copy_sources(tree)
        add_kernels(tree, [kernel_named(name) for name in KERNELS])
        subprocess.run(
            [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", tree, tree], check=True
        )
        (wheel,) = tree.glob("*.whl")
        with zipfile.ZipFile(wheel) as archive:
            count = sum(f"/{prebuilt.FOLDER.name}/" in name for name in archive.namelist())
        if count != len(KERNELS) * len(prebuilt.TARGETS):
            raise click.ClickException(f"the wheel lacks kernels: it has only {count}")
        folder.mkdir(parents=True, exist_ok=True)
        built = shutil.copy(wheel, folder)
    click.echo(f"wrote {built}, with {len(KERNELS)} kernels for each of {len(prebuilt.TARGETS)} targets")


if __name__ == "__main__":
    main()
