"""Two plain PNG files, decoded only as far as it takes to prove them equal.

Importing numpy or LLVM takes as long as ten pairs of frames, so each stage imports only what it needs.
"""

from pathlib import Path

from render3d.golden.files import read_file
from render3d.golden.result import Comparison
from render3d.golden.scanlines import Filter, inflate, parse
from render3d.golden.tolerance import Tolerance


def compare_plain_pngs(expected: Path, actual: Path, tolerance: Tolerance) -> Comparison | None:
    """None if a file is not plain."""
    files = read_file(expected), read_file(actual)
    first_png = parse(files[0])
    if first_png is None:
        return None
    equal = Comparison(total_pixels=tolerance.pixels_compared(*first_png.shape[:2]))
    if files[0] == files[1]:
        return equal
    second_png = parse(files[1])
    if second_png is None:
        return None
    first, second = inflate(first_png), inflate(second_png)
    if first is None or second is None:
        return None
    if first == second:
        return equal
    # render3d's own frames have only the Up filter, which numpy can undo.
    if first.filters | second.filters != {Filter.UP}:
        from render3d.golden.unfilter import unfilter

        lead, other = (second, first) if second.filters == {Filter.UP} else (first, second)
        unfilter(lead)
        unfilter(other, guess=lead)
        if first == second:
            return equal
    from render3d.golden.measure import measure
    from render3d.golden.png_pixels import pixels

    pictures = []
    for lines in (first, second):
        pictures.append(pixels(lines))
        lines.data.clear()  # its memory, still in the cache, serves the next step
    return measure(pictures[0], pictures[1], tolerance)[0]
