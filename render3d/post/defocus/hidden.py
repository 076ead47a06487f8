"""Guesses what lies just behind each outline, where a wide lens sees around it.

Each pixel near an outline finds the nearest pixel across it, and takes the picture mirrored there.
"""

from render3d.jit.lanes import LANES, load, mask_bits
from render3d.post.defocus.state import BACKDROP, NOTHING, Defocus

_ROW_SHIFT = 16  # while searching, `hidden` holds a row and a column, or -1
_COLUMN_MASK = (1 << _ROW_SHIFT) - 1
_FAR = 1 << 40


def find_hidden(job: Defocus) -> None:
    for direction in (1, -1):
        for row in range(job.height):
            _sweep(job, row if direction > 0 else job.height - 1 - row, direction)
    for y in range(job.height):
        for x in range(job.width):
            at = y * job.width + x
            job.hidden_radii[at] = NOTHING
            if job.hidden[at] >= 0:
                _mirror(job, x, y)


def _sweep(job: Defocus, y: int, direction: int) -> None:
    """Each pixel tries the neighbours that came before it, and what they found."""
    before = y - direction if 0 <= y - direction < job.height else y
    for step in range(0, job.width, LANES):
        first = step if direction > 0 else job.width - 1 - step
        start = first if direction > 0 else first - LANES + 1
        if 0 < start < job.width - LANES and _is_smooth(
            job, y * job.width + start, before * job.width + start
        ):
            continue
        for count in range(min(LANES, job.width - step)):
            x = first + count * direction
            at, previous = y * job.width + x, min(max(x - direction, 0), job.width - 1)
            best = job.hidden[at]
            nearest = _distance_squared(best, x, y) if best >= 0 else _FAR
            for other_x, other_y in (
                (previous, y),
                (x, before),
                (previous, before),
                (min(max(x + direction, 0), job.width - 1), before),
            ):
                other = other_y * job.width + other_x
                across = _is_behind(job.radii[other], job.radii[at])
                place = other_y << _ROW_SHIFT | other_x if across else job.hidden[other]
                if place >= 0 and place != best:
                    distance = _distance_squared(place, x, y)
                    if distance < nearest and _shows(job.radii[_index(job, place)], job.radii[at], distance):
                        best, nearest = place, distance
            job.hidden[at] = best


def _is_smooth(job: Defocus, at: int, before: int) -> bool:
    """Whether eight pixels have no outline next to them, nor a neighbour that knows of one."""
    own, busy = load(job.radii, at), 0
    for other in (at - 1, at + 1, before - 1, before, before + 1):
        busy |= mask_bits((load(job.radii, other) - own > 1) | (load(job.hidden, other) >= 0))
    return busy == 0


def _is_behind(other: float, own: float) -> bool:
    """Blur circles of about one size fill in for each other anyway."""
    return other - own > 1 + 0.15 * abs(own)


def _shows(other: float, own: float, distance_squared: int) -> bool:
    """Whether the lens sees this far behind an outline. A coarse grid spreads a little further."""
    reach = 1.3 * (abs(own) if other >= BACKDROP else other - own) + 2
    return _is_behind(other, own) and distance_squared <= reach * reach


def _distance_squared(place: int, x: int, y: int) -> int:
    across, down = (place & _COLUMN_MASK) - x, (place >> _ROW_SHIFT) - y
    return across * across + down * down


def _index(job: Defocus, place: int) -> int:
    return (place >> _ROW_SHIFT) * job.width + (place & _COLUMN_MASK)


def _mirror(job: Defocus, x: int, y: int) -> None:
    at = y * job.width + x
    place = job.hidden[at]
    source, radius = _index(job, place), job.radii[_index(job, place)]
    mirrored_x, mirrored_y = 2 * (place & _COLUMN_MASK) - x, 2 * (place >> _ROW_SHIFT) - y
    if 0 <= mirrored_x < job.width and 0 <= mirrored_y < job.height:
        mirrored = mirrored_y * job.width + mirrored_x
        if not (_is_behind(job.radii[mirrored], radius) or _is_behind(radius, job.radii[mirrored])):
            source = mirrored
    job.hidden[at], job.hidden_radii[at] = source, radius
