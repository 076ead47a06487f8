"""Traces a snapshot: each layer, in bands, in two rounds of paths."""

from collections import deque
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from render3d.jit.loader import run
from render3d.numeric.arrays import Floats, Ints
from render3d.numeric.scratch import Scratch
from render3d.primitives import Instances
from render3d.raster.depth.records import traced
from render3d.raster.depth.records.traced import TracedLight
from render3d.shading.ibl.equirect import block_sums, luminance
from render3d.snapshot import Snapshot
from render3d.trace.bvh.records import TO_CATCHER, TO_SOLID, TO_TRANSLUCENT
from render3d.trace.film import layout
from render3d.trace.film.developing import denoise, error_left
from render3d.trace.film.filtering import REACH
from render3d.trace.lights.glow import glow_fields
from render3d.trace.paths.waves import trace_tile
from render3d.trace.records import BLOCK_BITS, SAMPLE_SIZE, TILE_BITS, Trace, Work
from render3d.trace.setup import Setup, set_up
from render3d.workers import in_parallel

_TILE, _BLOCK = 1 << TILE_BITS, 1 << BLOCK_BITS
_BAND_PIXELS = 2**21 + 2**17  # a frame with more is traced in bands, to bound the memory; 1080p is one
_USUAL_NOISE = 0.012  # of one path a pixel, once denoised, in a block that gets just `paths`
_MOST_SHARE = 2  # of `paths`, for the noisiest blocks
_MOST_BITS = 16
_FIRST_SHARE = 0.3  # of a band's time, for the progress


class Effort(NamedTuple):
    paths: int
    seed: int = 0
    antialiased: bool = True
    threads: int = 1
    progress: Callable[[float], None] = lambda share: None  # it may raise, to stop


def trace_light(snapshot: Snapshot, effort: Effort, scratch: Scratch) -> TracedLight | None:
    """None if nothing is lit."""
    batches = [batch for batch in snapshot.primitives if isinstance(batch, Instances) and len(batch.order)]
    if all(material.shading == "unlit" for batch in batches for material in batch.materials):
        return None
    setup = set_up(snapshot, batches)
    trace = Trace.row(setup.fields | {"jitter": effort.antialiased})
    works = [_work(scratch.child(("work", share)), setup) for share in range(effort.threads)]
    Trace.assign(trace, glow_fields(setup.hierarchy, trace, works[0]))

    (width, height), kinds = snapshot.size, int(np.bitwise_or.reduce(setup.hierarchy.rays, initial=0))
    layers = [
        (TO_SOLID, False),
        *[(TO_TRANSLUCENT, False), (TO_TRANSLUCENT, True)] * bool(kinds & TO_TRANSLUCENT),
    ]
    layers = [(TO_CATCHER, False)] * bool(kinds & TO_CATCHER) + layers  # first, for mirrors to show
    bands, results = list(_bands(width, height)), []
    for number, (kind, skips_first) in enumerate(layers):
        has_glass = setup.has_glass and kind != TO_CATCHER
        planes = np.zeros((traced.PLANES if has_glass else traced.WITHOUT_GLASS, height, width), np.float32)
        paths = max(effort.paths >> skips_first, 1)  # less of the second shows
        has_mirrors = setup.has_mirrors and kind != TO_CATCHER
        pixel_size = (
            SAMPLE_SIZE if has_glass else layout.WITHOUT_GLASS if has_mirrors else layout.WITHOUT_IMAGES
        )
        Trace.assign(trace, {"layer": kind, "skips_first": skips_first, "pixel_size": pixel_size})
        for part, (rows, kept) in enumerate(bands, start=number * len(bands)):

            def report(share: float, part: int = part) -> None:
                effort.progress((part + share) / (len(layers) * len(bands)))

            band = _trace_band(trace, works, rows, effort._replace(paths=paths, progress=report), scratch)
            planes[:, kept] = band[:, kept.start - rows.start : kept.stop - rows.start]
        results.append((planes, kind == TO_CATCHER))
        if kind == TO_CATCHER:
            caught = np.clip(1 - luminance(planes), 0, 1) * (planes[traced.DEPTH] > 0)
            Trace.assign(trace, {"caught": caught})
        elif kind == TO_TRANSLUCENT and not planes[traced.DEPTH].any():
            break
    results.sort(key=lambda layer: layer[1])
    return TracedLight(results, setup.space.unit, setup.has_glass, setup.lit_by_environment)


def _work(scratch: Scratch, setup: Setup) -> NDArray[Any]:
    is_new = not scratch.room("work", Work.dtype)
    work = scratch.array("work", (1,), Work.dtype)
    if is_new:
        work.view(np.uint8)[:] = 0
        surfaces = work["tile"]["queues"]["surface"][0, 0]
        surfaces[:] = np.arange(len(surfaces))
        work["waves"]["shadows"][0, 2:] = True
    heads = scratch.array("heads", (len(setup.hierarchy.materials) + 1,), np.int32)
    heads[:] = -1
    Work.assign(work, {"heads": heads})
    return work


def _bands(width: int, height: int) -> Iterator[tuple[range, slice]]:
    """The rows to trace, and those of them to keep: the others only serve the denoiser."""
    rows = max(_BAND_PIXELS // width // _TILE * _TILE, 4 * REACH)
    step = height if height <= rows else rows - 2 * REACH
    for top in range(0, height, step):
        bottom = min(top + step, height)
        yield range(max(top - REACH, 0), min(bottom + REACH, height)), slice(top, bottom)


def _trace_band(
    trace: NDArray[Any], works: list[NDArray[Any]], rows: range, effort: Effort, scratch: Scratch
) -> Floats:
    """A first round finds how noisy each block stays when denoised, and a second spends paths by that."""
    width, lens = int(trace["width"][0]), trace["lens"]
    film = scratch.array("film", (len(rows), width, int(trace["pixel_size"][0])), np.float32)
    film[:] = 0
    Trace.assign(trace, {"film": film, "top": rows.start, "end_row": rows.stop})
    first = max(effort.paths // 4, min(effort.paths, 4))
    first = 1 << first.bit_length() - 1
    counts: Ints = np.full((-(-len(rows) // _BLOCK), -(-width // _BLOCK)), first.bit_length(), np.int32)
    _trace_round(trace, works, counts, 2 * effort.seed, lambda share: effort.progress(_FIRST_SHARE * share))
    if effort.paths > first:
        counts = _further_counts(error_left(film, lens, scratch, len(works)), first, effort.paths)
        _trace_round(
            trace,
            works,
            counts,
            2 * effort.seed + 1,
            lambda share: effort.progress(_FIRST_SHARE + (1 - _FIRST_SHARE) * share),
        )
    return denoise(film, lens, scratch, len(works))


def _further_counts(noise: Floats, first: int, paths: int) -> Ints:
    """As `Trace.counts`. Each block goes by its own noise alone, so a change in a video stays local."""
    padded = np.pad(np.sqrt(noise), [(0, -side % _BLOCK) for side in noise.shape], "edge")
    blocks = np.pad(block_sums(padded, _BLOCK) / _BLOCK**2, 1, "edge")
    blocks = (blocks[:-2] + 2 * blocks[1:-1] + blocks[2:]) / 4
    blocks = (blocks[:, :-2] + 2 * blocks[:, 1:-1] + blocks[:, 2:]) / 4
    wanted = paths * np.minimum(blocks * np.sqrt(first) / _USUAL_NOISE, _MOST_SHARE) - first
    bits = np.minimum(np.frexp(np.maximum(wanted, 0) * np.sqrt(2))[1], _MOST_BITS + 1)
    counts: Ints = np.where(wanted > 0.7 * first, bits, 0).astype(np.int32)
    return counts


def _trace_round(
    trace: NDArray[Any], works: list[NDArray[Any]], counts: Ints, seed: int, progress: Callable[[float], None]
) -> None:
    Trace.assign(trace, {"counts": counts, "seed": seed & 0x7FFFFFFF})
    side = _TILE // _BLOCK
    paths = block_sums(np.pad((1 << counts) >> 1, [(0, -each % side) for each in counts.shape]), side)
    rows, columns = np.nonzero(paths)
    shares = np.cumsum(paths[rows, columns]) / max(paths.sum(), 1)
    tiles = zip(
        (columns * _TILE).tolist(), (rows * _TILE + trace["top"][0]).tolist(), shares.tolist(), strict=True
    )

    def take_tiles(work: NDArray[Any]) -> None:
        try:
            for left, top, share in tiles:
                run(trace_tile, trace, work, left, top)
                progress(share)
        finally:
            deque(tiles, 0)  # if this thread is stopped, so are the others

    in_parallel(take_tiles, works)
