"""Spreads each pixel of one layer over its blur circle, and lays the layer behind the nearer ones.

A circle is added row by row, as a step up at its left side and a step down at its right, and each row is then
summed along its length. That costs its radius and not its area. The frame is mirrored at its sides.
"""

import numpy as np

from render3d.image.packing import packed_bytes, straightened
from render3d.jit.lanes import (
    LANE_NUMBERS,
    LANES,
    Lanes,
    floats,
    gather,
    ints,
    load,
    lowest_bit,
    mask_bits,
    store,
)
from render3d.post.defocus.state import (
    BACKDROP,
    COVERAGE,
    LARGEST,
    MARGIN,
    RING,
    STEPS,
    STRONG,
    WEAK,
    Defocus,
    lanes_of,
)
from render3d.shading.vectors import saturate

_SHARP = 0.5  # a circle of this radius fills one pixel
_TRACE = 1e-7  # of coverage; less is the rounding of the sums


def spread_layer(job: Defocus) -> None:
    cell, reach = job.cell, job.reach
    first, last = job.top // cell - 1, (job.bottom - 1) // cell + 1
    for row in range(first - reach, last + reach + 1):
        start, end = _collect(job, row)
        if start < end:
            _scatter(job, row, start, end)
        _sum_along(job, (row - reach) % RING)
        # The pixels whose centres lie between this complete row of cells and the one before it.
        top = (row - reach - 1) * cell + cell // 2
        for y in range(max(top, job.top), min(top + cell, job.bottom)):
            _merge(job, y, row - reach - 1)
        _clear(job, (row - reach - 1) % RING)
    for row in range(RING):
        _clear(job, row)


def _collect(job: Defocus, row: int) -> tuple[int, int]:
    """Filter the layer's pixels into one row of cells. Returns the cells that it used."""
    cell, radii = job.cell, job.hidden_radii if job.of_hidden else job.radii
    start, end, border = job.stride, 0, job.reach * cell
    for y in range(row * cell - cell // 2, (row + 1) * cell + cell // 2):
        source_y = -1 - y if y < 0 else 2 * job.height - 1 - y if y >= job.height else y
        if not 0 <= source_y < job.height:
            continue
        weight = (1 - abs((y + 0.5) / cell - 0.5 - row)) / (cell * cell)
        for first in range(0, job.width, LANES):
            some = load(radii, source_y * job.width + first)
            members = mask_bits(
                (some >= job.low) & (some < job.high) & (ints(LANE_NUMBERS) + first < job.width)
            )
            while members:
                x = first + lowest_bit(members)
                members &= members - 1
                at = source_y * job.width + x
                radius = abs(radii[at])
                # Only what is really seen carries light beyond white: a guess would add false highlights.
                plain = _source(job, at) * weight
                real = not job.of_hidden and y == source_y
                left = _add_to_cells(
                    job, x, plain + _light_of(job, at, radius) * weight if real else plain, radius
                )
                start, end = min(start, left), max(end, left + 2)
                if x < border:
                    start = min(start, _add_to_cells(job, -1 - x, plain, radius))
                if x >= job.width - border:
                    end = max(end, _add_to_cells(job, 2 * job.width - 1 - x, plain, radius) + 2)
    return start, end


def _source(job: Defocus, at: int) -> Lanes:
    lanes = lanes_of(job.pixels[job.hidden[at] if job.of_hidden else at], job.straight)
    if not job.of_hidden and job.shares[at] < 1:
        lanes -= lanes_of(job.pixels[job.hidden[at]], job.straight) * (1 - job.shares[at])
    return lanes


def _light_of(job: Defocus, at: int, radius: float) -> Lanes:
    plane = len(job.radii)
    red, green, blue = job.light[at], job.light[plane + at], job.light[2 * plane + at]
    share = _out_of_focus(floats(radius))
    if not job.spreads_weak_light:  # or a white wall would brighten
        share *= saturate((floats(max(red, green, blue)) - WEAK) * (1 / (STRONG - WEAK)))
    return floats((0, 0, 0, 0, red, green, blue, 0)) * share


def _out_of_focus(radius: Lanes) -> Lanes:
    return saturate(radius - _SHARP)


def _add_to_cells(job: Defocus, x: int, lanes: Lanes, radius: float) -> int:
    if job.cell == 1:
        _add_to_cell(job, x + MARGIN, lanes, radius)
        return x + MARGIN
    place = (x + 0.5) / job.cell + (MARGIN - 0.5)
    left = int(place)
    _add_to_cell(job, left, lanes * (left + 1 - place), radius)
    _add_to_cell(job, left + 1, lanes * (place - left), radius)
    return left


def _add_to_cell(job: Defocus, column: int, lanes: Lanes, radius: float) -> None:
    _add(job.cells, column, lanes)
    job.cell_radii[column] += lanes[COVERAGE] * radius


def _add(array: Lanes, index: int, lanes: Lanes) -> None:
    store(array, index * LANES, load(array, index * LANES) + lanes)


def _scatter(job: Defocus, row: int, start: int, end: int) -> None:
    top = (row - job.reach) % RING
    for down in range(2 * job.reach + 1):
        ring = (top + down) % RING
        job.starts[ring] = min(job.starts[ring], start - job.reach - 1)
        job.ends[ring] = max(job.ends[ring], end + job.reach + 2)
    middle, whole = row % RING * job.stride, RING * job.stride
    for column in range(start, end):
        lanes = load(job.cells, column * LANES)
        if lanes[COVERAGE] == 0:
            continue
        step = int(job.cell_radii[column] / lanes[COVERAGE] * (STEPS / job.cell) + 0.5)
        store(job.cells, column * LANES, floats(0))
        job.cell_radii[column] = 0
        lanes *= job.inverse_areas[step]
        above = below = middle + column
        rows = (step + STEPS // 2 - 1) // STEPS
        for down in range(rows + 1):
            if 0 < down == rows:
                lanes *= step / STEPS + 0.5 - rows  # the circle reaches only so far into its last row
            span = job.spans[step * (LARGEST + 1) + down]
            half = int(span)
            outer = lanes * (floats(span) - floats(half))
            _add_span(job, below, half, outer, lanes - outer)
            if down:
                _add_span(job, above, half, outer, lanes - outer)
            above, below = above - job.stride, below + job.stride
            above, below = above + whole if above < 0 else above, below - whole if below >= whole else below


def _add_span(job: Defocus, center: int, half: int, outer: Lanes, inner: Lanes) -> None:
    _add(job.sums, center - half, outer)
    _add(job.sums, center - half + 1, inner)
    _add(job.sums, center + half, 0 - inner)
    _add(job.sums, center + half + 1, 0 - outer)


def _sum_along(job: Defocus, ring: int) -> None:
    total = floats(0)
    for column in range(ring * job.stride + job.starts[ring], ring * job.stride + job.ends[ring]):
        total += load(job.sums, column * LANES)
        store(job.sums, column * LANES, total)


def _clear(job: Defocus, ring: int) -> None:
    for column in range(ring * job.stride + job.starts[ring], ring * job.stride + job.ends[ring]):
        store(job.sums, column * LANES, floats(0))
    job.starts[ring], job.ends[ring] = job.stride, 0


def _merge(job: Defocus, y: int, row: int) -> None:
    """A layer fills what nearer ones left open, so the layers of one sloping surface join without a seam."""
    cell, upper, lower = job.cell, row % RING, (row + 1) % RING
    start, end = min(job.starts[upper], job.starts[lower]), max(job.ends[upper], job.ends[lower])
    down, inverse = (y + 0.5) / cell - 0.5 - row, 1 / cell
    for x in range(max((start - MARGIN) * cell, 0), min((end - MARGIN) * cell, job.width)):
        at = (y - job.top) * job.width + x
        room = 1 - job.totals[at * LANES + COVERAGE]
        if room <= _TRACE:
            continue
        if cell == 1:
            lanes = load(job.sums, (upper * job.stride + x + MARGIN) * LANES)
        else:
            place = (x + 0.5) * inverse + (MARGIN - 0.5)
            lanes = _between(job, upper, place)
            lanes += (_between(job, lower, place) - lanes) * down
        if lanes[COVERAGE] > _TRACE:
            _add(job.totals, at, lanes * (room / lanes[COVERAGE]) if lanes[COVERAGE] > room else lanes)


def _between(job: Defocus, ring: int, place: float) -> Lanes:
    at = (ring * job.stride + int(place)) * LANES
    lanes: Lanes = load(job.sums, at) + (load(job.sums, at + LANES) - load(job.sums, at)) * (
        place - int(place)
    )
    return lanes


def finish_layers(job: Defocus) -> None:
    """Fill what is still open, write the band's pixels and light, and clear its totals."""
    first, plane = job.top * job.width, len(job.radii)
    for y in range(job.top, job.bottom):
        for x in range(job.width):
            at = y * job.width + x
            total = load(job.totals, (at - first) * LANES)
            if job.radii[at] >= BACKDROP or total[COVERAGE] <= _TRACE:
                total += lanes_of(job.pixels[at], job.straight) * (1 - total[COVERAGE])
            elif job.hidden_radii[at] >= BACKDROP:
                behind = job.background[y * job.background_step_y + x * job.background_step_x]
                total += lanes_of(behind, False) * (1 - total[COVERAGE])
            else:
                total /= total[COVERAGE]
            store(job.totals, (at - first) * LANES, np.maximum(total, 0))
    for at in range(first, job.bottom * job.width, LANES):
        lanes = (ints(LANE_NUMBERS) + (at - first)) * LANES
        color = _level(job, lanes), _level(job, lanes + 1), _level(job, lanes + 2), _level(job, lanes + 3)
        store(job.blurred, at, packed_bytes(straightened(color) if job.straight else color))
        sharp = 1 - _out_of_focus(np.abs(load(job.radii, at)))
        for channel in range(3):
            spread = gather(job.totals, lanes + 4 + channel)
            store(job.spread_light, channel * plane + at, spread)
            store(job.all_light, channel * plane + at, spread + load(job.light, channel * plane + at) * sharp)
        for pixel in range(at - first, at - first + LANES):
            store(job.totals, pixel * LANES, floats(0))


def _level(job: Defocus, index: Lanes) -> Lanes:
    level: Lanes = np.minimum(gather(job.totals, index), 255)
    return level
