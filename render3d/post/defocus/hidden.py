"""Finds what lies just behind each outline, where a wide lens sees around it.

Behind the foreground, a second drawing may show it. Any other pixel near an outline finds the nearest pixel
across it, and takes the picture mirrored there.
"""

import math

from render3d.jit.lanes import LANES, load, mask_bits
from render3d.post.defocus.state import BACKDROP, NOTHING, Defocus, lanes_of

_ROW_SHIFT = 16  # while searching, `hidden` holds a row and a column, or -1
_COLUMN_MASK = (1 << _ROW_SHIFT) - 1
_FAR = 1 << 40
_VAGUENESS = 0.3


def find_hidden(job: Defocus) -> None:
    for direction in (1, -1):
        for row in range(job.height):
            _sweep(job, row if direction > 0 else job.height - 1 - row, direction)
    for y in range(job.height):
        for x in range(job.width):
            _choose(job, x, y)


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


def _choose(job: Defocus, x: int, y: int) -> None:
    """Turn the place that a pixel found into the pixel that it hides, and that one's radius."""
    at = y * job.width + x
    place, radius = job.hidden[at], NOTHING
    if _is_revealed(job, at) and not (place >= 0 and _is_revealed(job, _index(job, place))):
        job.hidden[at], radius = len(job.radii) + at, job.revealed_radii[at]
    elif place >= 0:
        job.hidden[at], radius = _mirrored(job, x, y, place), job.radii[_index(job, place)]
        # The further from the outline, the vaguer the guess.
        vague = _VAGUENESS * (math.sqrt(_distance_squared(place, x, y)) - 1)
        if abs(radius) < vague:
            radius = vague
    job.hidden_radii[at], job.shares[at] = radius, 1
    if place >= 0 and radius < BACKDROP and _distance_squared(place, x, y) <= 2:
        job.shares[at] = _share(job, at, at + at - _index(job, place))


def _is_revealed(job: Defocus, at: int) -> bool:
    return len(job.revealed_radii) > 0 and _is_behind(job.revealed_radii[at], job.radii[at])


def _mirrored(job: Defocus, x: int, y: int, place: int) -> int:
    """The pixel as far beyond the outline as this one is within it, if that shows the same thing."""
    source = _index(job, place)
    far_x, far_y = 2 * (place & _COLUMN_MASK) - x, 2 * (place >> _ROW_SHIFT) - y
    if _distance_squared(place, x, y) <= 2 or not (0 <= far_x < job.width and 0 <= far_y < job.height):
        return source
    far = far_y * job.width + far_x
    apart = _is_behind(job.radii[far], job.radii[source]) or _is_behind(job.radii[source], job.radii[far])
    return source if apart else far


def _share(job: Defocus, at: int, inner: int) -> float:
    """How much of a pixel on an outline is the nearer thing, by its colour and those of both sides."""
    if not 0 <= inner < job.width * job.height or _is_behind(job.radii[inner], job.radii[at]):
        return 1.0
    behind = lanes_of(job.pixels[job.hidden[at]], job.straight)
    contrast = lanes_of(job.pixels[inner], job.straight) - behind
    along, whole = (lanes_of(job.pixels[at], job.straight) - behind) * contrast, contrast * contrast
    share = (along[0] + along[1] + along[2] + along[3] + 64) / (
        whole[0] + whole[1] + whole[2] + whole[3] + 64
    )
    return float(min(max(share, 0.05), 1.0))
