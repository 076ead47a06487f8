"""Exact coverage: a face's snapped corners and the integer functions of its three edges."""

from typing import TypeAlias

from render3d.raster.depth.state import SUBPIXELS, Job

Triple: TypeAlias = tuple[int, int, int]
Edge: TypeAlias = tuple[int, int, int]
"""(a, b, c): the point (x, y), in subpixels, is inside where a x + b y + c >= 0."""


def clamp(value: float, low: float, high: float) -> float:
    """NaN becomes `low`, so the result is safe to turn into an index."""
    value = value if value > low else low
    return value if value < high else high


def corners_of(job: Job, face: int) -> Triple:
    return job.faces[3 * face], job.faces[3 * face + 1], job.faces[3 * face + 2]


def snapped_corners(job: Job, corners: Triple) -> tuple[Triple, Triple]:
    snapped, (a, b, c) = job.snapped, corners
    xs = snapped[2 * a], snapped[2 * b], snapped[2 * c]
    return xs, (snapped[2 * a + 1], snapped[2 * b + 1], snapped[2 * c + 1])


def doubled_area(xs: Triple, ys: Triple) -> int:
    """Negative for a front face."""
    return (xs[1] - xs[0]) * (ys[2] - ys[0]) - (xs[2] - xs[0]) * (ys[1] - ys[0])


def pixel_range(values: Triple, margin: int, first: int, end: int) -> tuple[int, int]:
    """The pixels, among those from `first` to before `end`, with a sample between the values."""
    low, high = min(values[0], min(values[1], values[2])), max(values[0], max(values[1], values[2]))
    return max((low + margin - 1) // SUBPIXELS, first), min((high - margin) // SUBPIXELS + 1, end)


def edges_of(xs: Triple, ys: Triple, area: int) -> tuple[Edge, Edge, Edge]:
    sign = 1 if area > 0 else -1
    return (
        _edge(xs[0], ys[0], xs[1], ys[1], sign),
        _edge(xs[1], ys[1], xs[2], ys[2], sign),
        _edge(xs[2], ys[2], xs[0], ys[0], sign),
    )


def _edge(x0: int, y0: int, x1: int, y1: int, sign: int) -> Edge:
    a, b = (y0 - y1) * sign, (x1 - x0) * sign
    # A sample exactly on an edge belongs to the face whose top or left edge it is.
    owns_boundary = (a > 0) | ((a == 0) & (b > 0))
    return a, b, -a * x0 - b * y0 - (0 if owns_boundary else 1)


def misses_box(edge: Edge, left: int, top: int, right: int, bottom: int) -> bool:
    """Whether a rectangle of pixels lies wholly outside the edge."""
    a, b, c = edge
    return (a * (right if a > 0 else left) + b * (bottom if b > 0 else top)) * SUBPIXELS + c < 0


def nearness_slopes(job: Job, corners: Triple) -> tuple[float, float]:
    """From the corners before snapping, so that faces in one plane agree about it."""
    x, y, nearness, (a, b, c) = job.x, job.y, job.nearness, corners
    x1, y1, n1 = x[b] - x[a], y[b] - y[a], nearness[b] - nearness[a]
    x2, y2, n2 = x[c] - x[a], y[c] - y[a], nearness[c] - nearness[a]
    area = x1 * y2 - x2 * y1
    scale = 1 / area if abs(area) > 1e-12 else 0.0
    return (n1 * y2 - n2 * y1) * scale, (n2 * x1 - n1 * x2) * scale
