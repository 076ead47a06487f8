"""Two plain PNG files, decoded only as far as it takes to prove them equal.

Importing numpy or LLVM takes as long as ten pairs of frames, so each stage imports only what it needs.
"""

from pathlib import Path

from render3d.compare.files import read_file
from render3d.compare.result import Comparison
from render3d.compare.scanlines import inflate, parse
from render3d.compare.tolerance import Tolerance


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
    if first.palette or second.palette or (first.are_like_our_own and second.are_like_our_own):
        from render3d.compare.measure import measure
        from render3d.compare.png_pixels import pixels

        return measure(pixels(first), pixels(second), tolerance)[0]
    from render3d.compare.unfilter import unfilter

    order = -1 if second.are_like_our_own else 1  # the quicker goes first, to be the other's guess
    decoded: list[bytearray] = []
    for lines in (first, second)[::order]:
        decoded.append(unfilter(lines, *decoded))
        lines.data.clear()  # its memory, still in the cache, serves the next step
    if decoded[0] == decoded[1] and first.shape[:2] == second.shape[:2]:
        return equal
    from render3d.compare.measure import measure
    from render3d.compare.png_pixels import as_pixels

    decoded = decoded[::order]
    return measure(as_pixels(decoded[0], first), as_pixels(decoded[1], second), tolerance)[0]
