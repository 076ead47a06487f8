"""200 thumbnails: beside a peer on each core, again with nothing changed, and on a Dask cluster."""

import importlib.util
import logging
import os
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.bench import Bench, NotRun, Row
from benchmarks.contest import ENTRANTS, output_sizes, race, same_outputs
from benchmarks.handover import camera_path
from benchmarks.meshes import knot_file
from benchmarks.processes import RENDER3D, run
from benchmarks.results import Check, Result
from render3d.api import load_scene
from render3d.workers import core_count

SIZE = (256, 256)
_TRIANGLES = np.geomspace(500, 50_000, 10).round().astype(int).tolist()
_RACED = 31  # the first model, and then every size in every format


@cache
def _models(bench: Bench) -> list[Path]:
    folder = bench.empty_folder("models")
    return [
        knot_file(folder, _TRIANGLES[number % len(_TRIANGLES)], ("stl", "obj", "ply")[number % 3], number)
        for number in range(bench.count(200, 8))
    ]


def _batch(bench: Bench, *options: str, into: str = "ours", afresh: bool = True) -> float:
    folder = bench.empty_folder(into) if afresh else bench.folder / into
    size = "{}x{}".format(*SIZE)
    command = [*RENDER3D, "batch", _models(bench)[0].parent, "--out-dir", folder, "--size", size, *options]
    return run(command).seconds


def _warm_up(bench: Bench) -> None:
    """One thumbnail, which compiles the kernels."""
    _batch(bench, "--shard", f"1/{len(_models(bench))}")


def _thumbnails(bench: Bench) -> Iterator[Result]:
    result = Result("thumbnails", "200 thumbnails in one batch", target=3)
    models = [(str(path), camera_path(load_scene(path, size=SIZE))) for path in _models(bench)]
    entrants = [
        replace(each, processes=core_count(), threaded=on) for each in ENTRANTS for on in (False, True)
    ]
    trial = race(bench, lambda count: models[:count], SIZE, bench.count(_RACED, 4), entrants)
    peer, result.note = trial.winner(len(models))
    _warm_up(bench)
    theirs = partial(peer.seconds, bench, models, SIZE) if peer else None
    result.ours, result.theirs = bench.interleave(partial(_batch, bench), theirs)
    result.sizes = output_sizes(bench, bool(peer))
    if peer:
        result.against, result.check = str(peer), same_outputs(bench, len(models))
    yield result


def _rerun(bench: Bench) -> Iterator[Result]:
    result = Result("rerun", "The batch again, nothing changed", kind="growth", target=0.1)
    result.against = "its first run"
    _warm_up(bench)
    (pairs,) = bench.interleave(lambda: (_batch(bench), _batch(bench, afresh=False)), repeats=2)
    result.theirs, result.ours = map(list, zip(*pairs, strict=True))
    yield result


def _dask(bench: Bench) -> Iterator[Result]:
    """Each round has a new cluster, since one that has seen the inputs may still hold them."""
    if not importlib.util.find_spec("distributed"):
        raise NotRun("not installed: dask[distributed]")
    from distributed import LocalCluster

    def on_cluster() -> float:
        options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.CRITICAL}
        options |= {"n_workers": core_count(), "threads_per_worker": 1, "local_directory": str(bench.folder)}
        # Dask sets malloc's variables in our own environment, which would slow every later row.
        with patch.dict(os.environ), LocalCluster(**options) as cluster:  # type: ignore[no-untyped-call]
            return _batch(bench, "--scheduler", cluster.scheduler_address, into="theirs")

    result = Result("dask", "The batch on Dask, same cores", kind="growth", against="a local batch")
    _warm_up(bench)
    result.ours, result.theirs = bench.interleave(on_cluster, partial(_batch, bench), repeats=1)
    local, clustered = (
        [p.read_bytes() for p in sorted((bench.folder / side).glob("*.png"))] for side in ("ours", "theirs")
    )
    same = local == clustered and len(local) == len(_models(bench))
    result.check = Check(same, "the same files" if same else "the files differ")
    yield result


ROWS = [Row("thumbnails", _thumbnails), Row("rerun", _rerun), Row("dask", _dask)]
