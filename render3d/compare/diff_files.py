"""Where the pictures of a comparison's differences go."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import islice
from pathlib import Path

from render3d.compare.diff import draw_diff
from render3d.compare.result import Comparison
from render3d.compare.sequences import FrameSequence, Source, in_one_profile, open_sequence
from render3d.compare.tolerance import Tolerance
from render3d.errors import OutputError
from render3d.numeric.arrays import Samples
from render3d.output.formats.png import encode_png
from render3d.output.ownership import Owner, write_owned


def write_diffs(
    name: str,
    expected: Source,
    actual: Source,
    result: Comparison,
    tolerance: Tolerance,
    jobs: int,
    force: bool,
) -> None:
    """A PNG file gets the worst frame of the worst file. A folder gets one for each differing file."""
    target = Path(name)
    one_file = target.suffix.lower() == ".png"
    if not one_file and target.suffix and not name.endswith(("/", os.sep)) and not target.is_dir():
        raise OutputError(f"{name}: a diff is a PNG; end its name with .png, or with / for a folder")

    pairs = [(expected, actual, result)]
    if isinstance(expected, Path) and isinstance(actual, Path) and result.files:
        sides = ((expected / str(part.name), actual / str(part.name), part) for part in result.files)
        pairs = [(first, second, part) for first, second, part in sides if first.exists() and second.exists()]
    pairs.sort(key=lambda pair: pair[2].severity, reverse=True)

    def write(pair: tuple[Source, Source, Comparison]) -> None:
        first, second, part = pair
        stem = part.name or (second.name if isinstance(second, Path) else "actual")
        path = target if one_file else target / f"{stem}.diff.png"
        for side in (expected, actual):
            if isinstance(side, Path) and _lies_in(path, side):
                raise OutputError(f"{name}: the diff would go into {side}, which is being compared")
        worst = max(part.frames, key=lambda frame: frame.severity, default=part).frame or 0
        sequences = [open_sequence(first), open_sequence(second)]
        before, after = in_one_profile([_frame(sequence, worst) for sequence in sequences], sequences)
        write_owned(path, encode_png(draw_diff(before, after, tolerance)), Owner("diff"), force)

    with ThreadPoolExecutor(jobs) as pool:
        list(pool.map(write, pairs[:1] if one_file else [pair for pair in pairs if not pair[2].match]))


def _lies_in(path: Path, side: Path) -> bool:
    real = path.resolve()
    return any(place.exists() and place.samefile(side) for place in (real, *real.parents))


def _frame(sequence: FrameSequence, number: int) -> Samples:
    with closing(sequence.frames) as frames:
        return next(islice(frames, number, None))[0]
