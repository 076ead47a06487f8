"""Feed the readers damaged copies of small files. Each must load soundly or raise a Render3dError.

    python -m tools.fuzz --seconds 600 obj gltf

To fuzz another reader, add a Target to TARGETS.
"""

import argparse
import copy
import json
import logging
import random
import re
import tempfile
import time
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from render3d.errors import Render3dError
from render3d.geometry.images import read_image
from render3d.geometry.primitives import Instances
from render3d.models.reading import read_model
from tests.models import samples

SLOW_SECONDS = 2
WORDS = [b"0", b"-1", b"3", b"255", b"1e18", b"1e39", b"1e999", b"1e-320", b"nan", b"4294967296", b"9" * 30]
WORDS += [b"", b"/", b"//", b"#", b"\\", b"\n", b"\0", b"\xff", b"-", b"0.5", b"..", b'"']
VALUES = [
    None,
    True,
    -1,
    0,
    1,
    2,
    3,
    5,
    0.5,
    1e18,
    -1e18,
    1e-300,
    2**31,
    float("nan"),
    "",
    "\ud800",
    [],
    {},
    [0],
]
BITS = [b"\xff\xff\xff\xff", b"\0\0\0\0", b"\1\0\x80\x7f", b"\xff\xff\x7f\x7f", b"\1\0\0\0", b"\0\0\0\x5d"]


class Target(NamedTuple):
    samples: Callable[[], Sequence[dict[str, bytes]]]  # sets of files; the first of each is the one to load
    check: Callable[[Path], object]


def check_model(path: Path) -> None:
    """Hold a model to what the rasterizers take on trust."""
    model = read_model(path)
    assert np.isfinite(model.facts.bounds).all()
    poses = [model.pose(n, clip.duration * share) for n, clip in enumerate(model.clips) for share in (0.3, 1)]
    for primitives in (each for pose in (model.pose(), *poses) for each in pose):
        arrays = dict(vars(primitives))
        if isinstance(primitives, Instances):
            meshes = primitives.meshes
            arrays |= vars(meshes)
            sizes = np.repeat(np.diff(meshes.vertex_starts), np.diff(meshes.face_starts))
            assert ((meshes.faces >= 0) & (meshes.faces < sizes[:, None])).all()
            assert np.diff(meshes.vertex_starts).all()
        for name, values in arrays.items():
            assert not isinstance(values, np.ndarray) or np.isfinite(values).all(), name


TARGETS = {
    "gltf": Target(samples.gltf_files, check_model),
    "obj": Target(samples.obj_files, check_model),
    "ply": Target(samples.ply_files, check_model),
    "stl": Target(samples.stl_files, check_model),
    "image": Target(samples.image_files, read_image),
}


def mutate(data: bytes, rng: random.Random) -> bytes:
    if data.startswith(b"{") and rng.random() < 0.9:
        with suppress(ValueError, IndexError):
            return json.dumps(_mutate_json(json.loads(data), rng)).encode()
    place, words = rng.randrange(len(data) + 1), list(re.finditer(rb"[^\s/]+", data))
    lines = data.splitlines(keepends=True)
    match rng.randrange(8) if words else 0:
        case 0:
            return data[:place] + rng.choice(WORDS) + data[place:]
        case 1:
            return data[:place] + rng.randbytes(1) + data[place + 1 :]
        case 2:
            return data[:place] + rng.choice(BITS) + data[place + 4 :]
        case 3:
            return data[:place] + data[place + rng.choice([1, 4, 50, len(data)]) :]
        case 4:
            lines[rng.randrange(len(lines))] = b"".join(rng.choices(lines, k=rng.randrange(3)))
            return b"".join(lines)
        case _:
            word = rng.choice(words)
            return data[: word.start()] + rng.choice([*WORDS, rng.choice(words)[0]]) + data[word.end() :]


def _mutate_json(root: Any, rng: random.Random) -> Any:
    slots, pending = [], [root]
    while pending:
        parent = pending.pop()
        for key in parent if isinstance(parent, dict) else range(len(parent)):
            slots.append((parent, key))
            pending += [parent[key]] if isinstance(parent[key], dict | list) else []
    parent, key = rng.choice(slots)
    match rng.randrange(4):
        case 0:
            del parent[key]
        case 1:
            parent[key] = copy.deepcopy(rng.choice([other[name] for other, name in slots if name == key]))
        case _:
            parent[key] = copy.deepcopy(rng.choice(VALUES))
    return root


def trials(name: str, folder: Path, seed: int = 0) -> Iterator[str | None]:
    """Run one case after another, for ever. Yields None for each that passes, and else what went wrong."""
    target = TARGETS[name]
    originals = target.samples()
    for number in count():
        rng = random.Random(f"{name} {seed} {number}")
        files = dict(rng.choice(originals))
        main = next(iter(files))
        for _ in range(rng.choice([1, 1, 2, 4])):
            victim = rng.choice([main, *files])
            files[victim] = mutate(files[victim], rng)
        for file, data in files.items():
            (folder / file).write_bytes(data)
        start, fault = time.process_time(), None
        try:
            with warnings.catch_warnings(), suppress(Render3dError):
                warnings.simplefilter("error", RuntimeWarning)
                target.check(folder / main)
        except Exception:
            fault = traceback.format_exc(limit=-3)
        if time.process_time() - start > SLOW_SECONDS:
            fault = fault or f"took more than {SLOW_SECONDS} s"
        if fault:
            kept = folder / f"{name}-{seed}-{number}"
            kept.mkdir()
            for file in files:
                (folder / file).rename(kept / file)
        yield fault and f"{kept / main}\n{fault}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("targets", nargs="*", default=list(TARGETS), help=", ".join(TARGETS))
    parser.add_argument("--seconds", type=float, default=10, help="for each target")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    logging.disable()
    folder, seen = Path(tempfile.mkdtemp(prefix="render3d-fuzz-")), set()
    print(f"Cases are written to {folder}; after a crash, the last one is still there.", flush=True)
    for name in options.targets:
        deadline = time.monotonic() + options.seconds
        for number, fault in enumerate(trials(name, folder, options.seed), 1):
            place = fault and tuple(re.findall(r'File ".*', fault)[-1:])
            if fault and place not in seen:
                seen.add(place)
                print(fault, flush=True)
            if time.monotonic() > deadline:
                print(f"{name}: {number:,} cases", flush=True)
                break
    return 1 if seen else 0


if __name__ == "__main__":
    raise SystemExit(main())
