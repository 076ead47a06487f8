"""`compare_images`: the comparison of two images, two animations or two folders of them."""

from __future__ import annotations

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from render3d.compare.files import PICTURE_SUFFIXES, identical_png_size, read_file
from render3d.compare.result import Comparison, combine
from render3d.compare.tolerance import Rectangle, Tolerance
from render3d.errors import AssetError, Render3dError
from render3d.inputs import walk_files
from render3d.workers import core_count

if TYPE_CHECKING:
    from render3d.compare.sequences import Source

_MANY_FILES = 50  # from here on a kernel decodes them, though it may first take a second to compile


def compare_images(
    expected: Source,
    actual: Source,
    *,
    tolerance: int = 0,
    max_pixels: int = 0,
    perceptual: float | None = None,
    ignore: Iterable[Rectangle] = (),
    diff: str | os.PathLike[str] | None = None,
    force: bool = False,
    jobs: int | None = None,
) -> Comparison:
    """Compare paths (images, animations or folders), arrays or Pillow images; exactly, by default.

    `diff` is a PNG file for the picture of the worst difference, or a folder for one a differing file.
    Without `force`, it replaces only an earlier diff.
    """
    allowed = Tolerance(tolerance, max_pixels, perceptual, tuple(ignore))
    first, second = (
        Path(side) if isinstance(side, str | os.PathLike) else side for side in (expected, actual)
    )
    for side in (first, second):
        if isinstance(side, Path) and not side.exists():
            raise AssetError(f"{side}: no such file or folder")
    folders = [side for side in (first, second) if isinstance(side, Path) and side.is_dir()]
    if len(folders) == 1:
        raise Render3dError(f"{folders[0]}: a folder can be compared only with another folder")
    jobs = jobs or core_count()
    result = (
        _folders(folders[0], folders[1], allowed, jobs) if folders else _pair(first, second, allowed, jobs)
    )
    if diff is not None:
        from render3d.compare.diff_files import write_diffs

        write_diffs(os.fspath(diff), first, second, result, allowed, jobs, force)
    return result


def _folders(expected: Path, actual: Path, tolerance: Tolerance, jobs: int) -> Comparison:
    wanted, found = _pictures_in(expected), _pictures_in(actual)
    if not wanted and not found:
        raise Render3dError(f"neither {expected} nor {actual} holds an image or an animation")

    def one(name: str) -> Comparison:
        if name not in wanted or name not in found:
            only = expected if name in wanted else actual
            return Comparison(match=False, reasons=(f"only in {only}",), name=name)
        return replace(
            _pair(expected / name, actual / name, tolerance, 1, len(wanted) >= _MANY_FILES), name=name
        )

    with ThreadPoolExecutor(jobs) as pool:
        files = tuple(pool.map(one, sorted(wanted | found)))
    return replace(combine(files), files=files)


def _pictures_in(folder: Path) -> set[str]:
    files = walk_files(folder)
    return {file.relative_to(folder).as_posix() for file in files if file.suffix.lower() in PICTURE_SUFFIXES}


def _pair(
    expected: Source, actual: Source, tolerance: Tolerance, jobs: int, compiled: bool = False
) -> Comparison:
    paths = [side for side in (expected, actual) if isinstance(side, Path) and side.suffix.lower() == ".png"]
    if len(paths) == 2:
        first, second = map(read_file, paths)
        if size := identical_png_size(first, second):
            return Comparison(total_pixels=tolerance.pixels_compared(size[1], size[0]))
        if compiled:
            from render3d.compare.plain_png import plain_pair

            expected, actual = plain_pair(first, second) or paths
    from render3d.compare.sequence_pairs import compare_sequences

    return compare_sequences(expected, actual, tolerance, jobs)
