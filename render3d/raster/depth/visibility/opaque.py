"""The visibility buffer: the id and depth of the nearest opaque face at each sample of a tile."""

from render3d.jit.lanes import (
    LANE_NUMBERS,
    LANES,
    Lanes,
    floats,
    ints,
    load,
    lowest_bit,
    mask_bits,
    store,
    store_where,
)
from render3d.raster.depth.records.job import Job
from render3d.raster.depth.records.tile import (
    BACK_FACES,
    BATCH,
    DEPTH_TIE,
    FRONT_FACES,
    NEAREST_DEPTH,
    TILE_SAMPLES,
    Tile,
)
from render3d.raster.depth.samples import lanes_of_mask
from render3d.raster.depth.visibility.coverage import Begin, Visit, bin_range, cover_batch
from render3d.raster.depth.visibility.hierarchical_z import measure_blocks

_CELLS = TILE_SAMPLES // LANES
_CELLS_BETWEEN_MEASURES = 2 * _CELLS  # measuring costs about as much as walking a tenth of this


def cover_opaque(job: Job, tile: Tile) -> None:
    _cover(job, tile, _entry_of, _keep_front, _keep_back)


def cover_behind_glass(job: Job, tile: Tile) -> None:
    """Depth peeling, for the backdrop of glass: only what lies behind the nearest later glass is kept."""
    for cell in range(0, TILE_SAMPLES, LANES):
        store(tile.glass_depth, cell, ints(NEAREST_DEPTH))
    for sweep in range(2):
        tile.finding_glass = sweep == 0
        _cover(job, tile, _entry_in_sweep, _keep_peeled, _keep_peeled)
        if sweep == 0:
            for cell in range(0, TILE_SAMPLES, LANES):
                depth = load(tile.depth, cell)
                store_where(tile.glass_depth, cell, depth > 0, depth - DEPTH_TIE)


def _entry_in_sweep(job: Job, tile: Tile, face: int) -> int:
    entry: int = tile.batch.entry[face]
    return entry if job.runs[job.item_runs[entry]].later_glass == tile.finding_glass else -1


def _keep_peeled(job: Job, tile: Tile, entry: int, cell: int, inside: Lanes, depth: Lanes) -> None:
    if entry >= 0:
        _keep_back(job, tile, entry, cell, inside & (depth < load(tile.glass_depth, cell)), depth)


def _cover(job: Job, tile: Tile, begin: Begin, keep_front: Visit, keep_back: Visit) -> None:
    """Front faces go first: most back faces then turn out to be hidden, and are never walked."""
    for cell in range(0, TILE_SAMPLES, LANES):
        store(tile.depth, cell, ints(0))
        store(tile.face_id, cell, ints(-1))
    tile.blocks_measured, tile.cells_walked = False, 0
    first, first_back = bin_range(job, tile, FRONT_FACES)
    _, end = bin_range(job, tile, BACK_FACES)
    while first < end:
        batch = tile.batch
        batch.count = min(BATCH - LANES, (first_back if first < first_back else end) - first)
        for at in range(0, batch.count, LANES):
            store(batch.entry, at, ints(LANE_NUMBERS) + (first + at))
        if tile.cells_walked > (_CELLS // 4 if first == first_back else _CELLS_BETWEEN_MEASURES):
            measure_blocks(tile)
        if first < first_back:
            cover_batch(job, tile, begin, keep_front)
        else:
            cover_batch(job, tile, begin, keep_back)
        if len(job.strokes):
            for at in range(0, batch.count, LANES):
                store(job.slopes_x, first + at, floats(load(batch.slope_x, at)))
                store(job.slopes_y, first + at, floats(load(batch.slope_y, at)))
        first += batch.count


def _entry_of(_job: Job, tile: Tile, face: int) -> int:
    entry: int = tile.batch.entry[face]
    return entry


def _keep_front(_job: Job, tile: Tile, entry: int, cell: int, inside: Lanes, depth: Lanes) -> None:
    """The depth test. Faces come in scene order, so the later one wins a tie."""
    _keep(tile, entry, cell, inside & (depth + DEPTH_TIE >= load(tile.depth, cell)), depth)


def _keep_back(job: Job, tile: Tile, entry: int, cell: int, inside: Lanes, depth: Lanes) -> None:
    lead = depth - load(tile.depth, cell)
    _keep(tile, entry, cell, inside & (lead > DEPTH_TIE), depth)
    ties = mask_bits(inside & (lead >= -DEPTH_TIE) & (lead <= DEPTH_TIE))
    while ties:
        face_id = tile.face_id[cell + lowest_bit(ties)]
        if face_id < 0 or _scene_place(job, face_id) < _scene_place(job, entry):
            _keep(tile, entry, cell, lanes_of_mask(ties & -ties), depth)
        ties &= ties - 1


def _scene_place(job: Job, entry: int) -> int:
    return (job.item_runs[entry] << 32) + job.items[entry]


def _keep(tile: Tile, entry: int, cell: int, wins: Lanes, depth: Lanes) -> None:
    store_where(tile.depth, cell, wins, depth)
    store_where(tile.face_id, cell, wins, ints(entry))
