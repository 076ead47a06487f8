"""Feed the readers damaged copies of small files. Each must give a picture or raise a Render3dError.

    python -m tools.fuzz --seconds 600 obj gltf

To fuzz another reader, add a Target to TARGETS in fuzz_targets.py.
"""

import argparse
import copy
import io
import json
import logging
import random
import re
import signal
import tempfile
import time
import traceback
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

import yaml

from render3d.errors import Render3dError
from tests.models.writing import zipped
from tools.fuzz_targets import TARGETS

SLOW_SECONDS = 2
STOP_SECONDS = 5  # of CPU time, after which a case is interrupted
WORDS = [b"0", b"-1", b"3", b"255", b"1e18", b"1e39", b"1e999", b"1e-320", b"nan", b"4294967296", b"9" * 30]
WORDS += [b"", b"/", b"//", b"#", b"\\", b"\n", b"\0", b"\xff", b"-", b"0.5", b"..", b'"']
WORDS += [b"*box", b"<<", b"!!str ", b"${", b"[", b"{", b"(", b"**", b"\t", b"\r", b"S", b"=", b"9" * 5000]
WORDS += [
    b"&box ",
    b"!x ",
    b"? ",
    b"#fff",
    b"rgb(1",
    b'"\\ud800"',
    b"\n---\n",
    "\u2028".encode(),
    b"null",
    b"[]",
]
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
VALUES += [1e30, -1e30, 1e-30, 1e9, 1e-9, 90, 180, [0, 0, 0], [1e30, 1e-30, 0], {"expr": "1 / (t - 0.5)"}]
BITS = [b"\xff\xff\xff\xff", b"\0\0\0\0", b"\1\0\x80\x7f", b"\xff\xff\x7f\x7f", b"\1\0\0\0", b"\0\0\0\x5d"]


def mutate(data: bytes, rng: random.Random) -> bytes:
    with suppress(ValueError, IndexError, TypeError, yaml.YAMLError, zlib.error):
        if data.startswith((b"{", b"[")) and rng.random() < 0.8:
            return json.dumps(_mutate_json(json.loads(data), rng)).encode()
        if data.startswith(b"fps:") and rng.random() < 0.4:
            return yaml.dump(_mutate_json(json.loads(json.dumps(yaml.safe_load(data))), rng)).encode()
        if data.startswith(b"\x89PNG") and rng.random() < 0.8:
            return _mutate_png(data, rng)
    if data.startswith(b"PK") and rng.random() < 0.8:
        with suppress(Exception), zipfile.ZipFile(io.BytesIO(data)) as archive:  # it may be damaged already
            files = {name: archive.read(name) for name in archive.namelist()}
            victim = rng.choice(list(files))
            return zipped(files | {victim: mutate(files[victim], rng)})
    place, words = rng.randrange(len(data) + 1), list(re.finditer(rb"[^\s/,:=()\[\]{}\"]+", data))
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


def _mutate_png(data: bytes, rng: random.Random) -> bytes:
    """Damage one chunk and mend its checksum, or no reader would look further."""
    match = rng.choice(list(re.finditer(b"IHDR|IDAT", data)))
    start, length = match.start(), int.from_bytes(data[match.start() - 4 : match.start()])
    body = data[start + 4 : start + 4 + length]
    inflated = match[0] == b"IDAT" and rng.random() < 0.7
    body = zlib.compress(mutate(zlib.decompress(body), rng)) if inflated else mutate(body, rng)
    chunk = len(body).to_bytes(4) + match[0] + body + zlib.crc32(match[0] + body).to_bytes(4)
    return data[: start - 4] + chunk + data[start + length + 8 :]


class Overdue(BaseException):
    """Not an Exception, which a reader might take for a damaged file."""


def _interrupt(number: int, frame: object) -> None:
    raise Overdue


def trials(name: str, folder: Path, seed: int = 0) -> Iterator[str | None]:
    """Run one case after another, for ever. Yields None for each that passes, and else what went wrong."""
    target = TARGETS[name]
    originals = target.samples()
    signal.signal(signal.SIGPROF, _interrupt)
    for files in originals:  # the sound ones must pass, and they pay for imports and compiling
        for file, data in files.items():
            (folder / file).write_bytes(data)
        target.check(folder / next(iter(files)))
    for number in count():
        rng = random.Random(f"{name} {seed} {number}")
        files = dict(rng.choice(originals))
        main = next(iter(files))
        for _ in range(rng.choice([1, 1, 2, 4])):
            victim = rng.choice([main, main, main, *files])
            files[victim] = mutate(files[victim], rng)
        for file, data in files.items():
            (folder / file).write_bytes(data)
        start, fault = time.process_time(), None
        try:
            signal.setitimer(signal.ITIMER_PROF, STOP_SECONDS)
            with warnings.catch_warnings(), suppress(Render3dError):
                warnings.simplefilter("error", RuntimeWarning)
                target.check(folder / main)
        except (Exception, Overdue):
            fault = traceback.format_exc(limit=-3)
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
        if time.process_time() - start > SLOW_SECONDS:
            fault = fault or f"took more than {SLOW_SECONDS} s"
        if fault:
            kept = folder / f"{name}-{seed}-{number}"
            kept.mkdir()
            for file, data in files.items():
                (kept / file).write_bytes(data)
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
        start = time.monotonic()
        for number, fault in enumerate(trials(name, folder, options.seed), 1):
            place = fault and tuple(re.findall(r'File ".*', fault)[-1:])
            if fault and place not in seen:
                seen.add(place)
                print(fault, flush=True)
            if time.monotonic() - start > options.seconds:
                print(f"{name}: {number:,} cases in {options.seconds:g} s", flush=True)
                break
    return 1 if seen else 0


if __name__ == "__main__":
    raise SystemExit(main())
