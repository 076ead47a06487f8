"""Finds the tiles that each face may touch, and gathers each tile's share of everything."""

from render3d.raster.depth.kernels.edges import (
    clamp,
    corners_of,
    doubled_area,
    edges_of,
    misses_box,
    pixel_range,
    snapped_corners,
)
from render3d.raster.depth.state import (
    BINS_A_TILE,
    OPAQUE,
    SUBPIXELS,
    TILE_HEIGHT,
    TILE_WIDTH,
    TRANSLUCENT,
    Job,
)

_FARTHEST = float(2**24)  # subpixels, beyond the guard band


def snap_vertices(job: Job) -> None:
    for vertex in range(len(job.x)):
        job.snapped[2 * vertex] = _snapped(job.x[vertex])
        job.snapped[2 * vertex + 1] = _snapped(job.y[vertex])


def _snapped(pixels: float) -> int:
    return int(clamp(pixels * SUBPIXELS, -_FARTHEST, _FARTHEST) + (_FARTHEST + 0.5)) - int(_FARTHEST)


def row_limits(job: Job) -> tuple[int, int]:
    return job.first_row * TILE_HEIGHT, min(job.end_row * TILE_HEIGHT, job.height)


def add_mark(job: Job, count: int, column: int, row: int, kind: int, item: int, run: int) -> int:
    if count < len(job.marks):
        mark = job.marks[count]
        mark.bin = ((row - job.first_row) * job.columns + column) * BINS_A_TILE + kind
        mark.item, mark.run = item, run
    return count + 1


def mark_faces(job: Job) -> None:
    """Also drops back faces, and faces too small to hold a sample."""
    count, margin, width = job.mark_count, job.sample_margin, job.width
    first_y, end_y = row_limits(job)
    for index in range(len(job.runs)):
        run = job.runs[index]
        kind, double_sided = TRANSLUCENT if run.translucent else OPAQUE, run.double_sided
        for face in range(run.first, run.first + run.count):
            xs, ys = snapped_corners(job, corners_of(job, face))
            area = doubled_area(xs, ys)
            if area == 0 or (area > 0 and not double_sided):
                continue
            left, right = pixel_range(xs, margin, 0, width)
            top, bottom = pixel_range(ys, margin, first_y, end_y)
            if (left >= right) | (top >= bottom):
                continue
            first_column, last_column = left // TILE_WIDTH, (right - 1) // TILE_WIDTH
            first_row, last_row = top // TILE_HEIGHT, (bottom - 1) // TILE_HEIGHT
            if (first_column == last_column) & (first_row == last_row):
                count = add_mark(job, count, first_column, first_row, kind, face, index)
                continue
            one, two, three = edges_of(xs, ys, area)
            for row in range(first_row, last_row + 1):
                for column in range(first_column, last_column + 1):
                    x, y = column * TILE_WIDTH, row * TILE_HEIGHT
                    box = x, y, x + TILE_WIDTH, y + TILE_HEIGHT
                    if not (misses_box(one, *box) | misses_box(two, *box) | misses_box(three, *box)):
                        count = add_mark(job, count, column, row, kind, face, index)
    job.mark_count = count


def fill_bins(job: Job) -> None:
    """A counting sort, which keeps each bin in the order of its marks."""
    starts, marks, count = job.bin_starts, job.marks, job.mark_count
    for index in range(len(starts)):
        starts[index] = 0
    for index in range(count):
        starts[marks[index].bin] += 1
    for index in range(1, len(starts)):
        starts[index] += starts[index - 1]
    for index in range(count - 1, -1, -1):
        mark = marks[index]
        place = starts[mark.bin] - 1
        starts[mark.bin] = place
        entry = job.entries[place]
        entry.item, entry.run = mark.item, mark.run
