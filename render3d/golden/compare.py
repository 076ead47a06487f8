"""Two images, two animations or two folders of them, held against each other."""

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from fractions import Fraction
from itertools import zip_longest
from pathlib import Path

from render3d.errors import AssetError, Render3dError
from render3d.geometry.arrays import keep_freed_memory
from render3d.golden import scanlines
from render3d.golden.clips import PICTURE_SUFFIXES, Source, open_clip, read_file
from render3d.golden.measure import measure, pixels_compared
from render3d.golden.result import Comparison, combine
from render3d.golden.tolerance import Rectangle, Tolerance
from render3d.inputs import walk_files
from render3d.workers import core_count

# WebM and WebP round times to this, so less is no difference.
TIME_STEP = Fraction(1, 1000)


def compare_images(
    expected: Source,
    actual: Source,
    *,
    tolerance: int = 0,
    max_pixels: int = 0,
    perceptual: float | None = None,
    ignore: Iterable[Rectangle] = (),
    diff: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
) -> Comparison:
    """Compare paths (images, animations or folders), arrays or Pillow images; exactly, by default.

    `diff` is a PNG file for the picture of the worst difference, or a folder for one a differing file.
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
    result = _folders(folders[0], folders[1], allowed, jobs) if folders else _pair(first, second, allowed)
    if diff is not None:
        from render3d.golden.diff_files import write_diffs

        write_diffs(os.fspath(diff), first, second, result, allowed)
    return result


def _folders(expected: Path, actual: Path, tolerance: Tolerance, jobs: int | None) -> Comparison:
    wanted, found = _pictures_in(expected), _pictures_in(actual)
    if not wanted and not found:
        raise Render3dError(f"neither {expected} nor {actual} holds an image or an animation")

    def one(name: str) -> Comparison:
        if name not in wanted or name not in found:
            only = expected if name in wanted else actual
            return Comparison(match=False, reasons=(f"only in {only}",), name=name)
        return replace(_pair(expected / name, actual / name, tolerance), name=name)

    keep_freed_memory()
    with ThreadPoolExecutor(jobs or core_count()) as pool:
        files = tuple(pool.map(one, sorted(wanted | found)))
    return replace(combine(files), files=files)


def _pictures_in(folder: Path) -> set[str]:
    files = walk_files(folder)
    return {file.relative_to(folder).as_posix() for file in files if file.suffix.lower() in PICTURE_SUFFIXES}


def _pair(expected: Source, actual: Source, tolerance: Tolerance) -> Comparison:
    paths = [side for side in (expected, actual) if isinstance(side, Path) and side.suffix.lower() == ".png"]
    quick = _plain_pngs(paths[0], paths[1], tolerance) if len(paths) == 2 else None
    return _clips(expected, actual, tolerance) if quick is None else quick


def _plain_pngs(expected: Path, actual: Path, tolerance: Tolerance) -> Comparison | None:
    """Stop at the first stage of decoding that proves the pixels equal. None if a file is not plain."""
    data = read_file(expected), read_file(actual)
    first = scanlines.parse(data[0])
    if first is None:
        return None
    equal = Comparison(total_pixels=pixels_compared(first.shape, tolerance))
    if data[0] == data[1]:
        return equal
    second = scanlines.parse(data[1])
    if second is None:
        return None
    first_lines, second_lines = scanlines.inflate(first), scanlines.inflate(second)
    if first_lines is None or second_lines is None:
        return None
    if scanlines.same_lines(first_lines, second_lines):
        return equal

    # One side is decoded, the quicker if they differ in that. The other need not be, if it holds the same.
    swapped = scanlines.is_quick(second_lines) and not scanlines.is_quick(first_lines)
    lead, other = (second_lines, first_lines) if swapped else (first_lines, second_lines)
    known = scanlines.decode(lead)
    if not scanlines.is_quick(other) and scanlines.holds(other, known):
        return equal
    rest = scanlines.decode(other)
    return measure(*((rest, known) if swapped else (known, rest)), tolerance)[0]


def _clips(expected: Source, actual: Source, tolerance: Tolerance) -> Comparison:
    clips = open_clip(expected), open_clip(actual)
    parts: list[Comparison] = []
    counts, times = [0, 0], [Fraction(0), Fraction(0)]
    timing = ""
    with closing(clips[0].frames), closing(clips[1].frames):
        for number, (first, second) in enumerate(zip_longest(clips[0].frames, clips[1].frames)):
            counts = [counts[0] + (first is not None), counts[1] + (second is not None)]
            if first is None or second is None:
                continue
            parts.append(replace(measure(first[0], second[0], tolerance)[0], frame=number))
            if first[0].shape[:2] != second[0].shape[:2]:
                return combine(parts, parts[-1].reasons)  # a damaged header can make the rest take minutes
            times = [times[0] + first[1], times[1] + second[1]]
            # A still has no length, and so no timing to differ in.
            if not timing and all(times) and abs(times[0] - times[1]) >= TIME_STEP:
                timing = f"the timing differs: frame {number} ends at {_ms(times[1])}, not {_ms(times[0])}"

    reasons = [*parts[0].reasons, *([timing] if timing else [])]
    if counts[0] != counts[1]:
        reasons.append(f"the frame count is {counts[1]}, not {counts[0]}")
    elif counts[0] > 1 and not timing and abs(times[0] - times[1]) >= TIME_STEP:
        reasons.append(f"the timing differs: it lasts {_ms(times[1])}, not {_ms(times[0])}")
    plays = [clip.plays for clip in clips if clip.plays is not None]
    if len(set(plays)) == 2:
        reasons.append(f"it plays {_times(plays[1])}, not {_times(plays[0])}")
    changed = tuple(part for part in parts if part.max_difference or not part.match)
    return replace(combine(parts, reasons), frames=changed if max(counts) > 1 else ())


def _ms(seconds: Fraction) -> str:
    return f"{round(float(seconds) * 1000, 1):.10g} ms"


def _times(plays: int) -> str:
    return {0: "for ever", 1: "once"}.get(plays, f"{plays} times")
