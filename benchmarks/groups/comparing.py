"""`render3d compare` on two folders of frames, beside odiff."""

import json
import shutil
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path

from PIL import Image

from benchmarks.bench import GALLERY, Bench, Row
from benchmarks.processes import RENDER3D, CommandFailed, Server, run, serving
from benchmarks.results import Check, Result
from render3d.api import load_scene, render_frames
from render3d.numeric.arrays import Pixels
from render3d.workers import core_count

Verdict = tuple[float, bool]  # seconds, and whether the folders match

CASES = {"identical": "byte-identical", "reencoded": "re-encoded", "different": "all different"}


@cache
def _frames(bench: Bench, name: str, *overrides: str, mode: str = "RGBA", level: int = 6) -> Path:
    """Saved by Pillow, with the filters that most programs use. Our own files are quicker to read."""

    def save(number: int, pixels: Pixels) -> None:
        Image.fromarray(pixels).convert(mode).save(folder / f"{number:04}.png", compress_level=level)

    folder, numbers = bench.empty_folder(name), range(bench.count(100, 4))
    with ThreadPoolExecutor(core_count()) as pool:
        list(
            pool.map(
                save, numbers, render_frames(load_scene(GALLERY["showcase"], overrides=overrides), numbers)
            )
        )
    return folder


def _actual(bench: Bench, case: str) -> Path:
    if case == "different":
        return _frames(bench, case, "exposure=-0.15")
    if case == "reencoded":
        return _frames(bench, case, mode="RGB", level=3)
    return Path(shutil.copytree(_frames(bench, "expected"), bench.folder / case, dirs_exist_ok=True))


def _ours(expected: Path, actual: Path) -> Verdict:
    finished = run([*RENDER3D, "compare", expected, actual], statuses=(0, 1))
    return finished.seconds, finished.status == 0


def _find_odiff() -> Path | None:
    """The program itself. npm puts a script on the path, which would add Node's start to every pair."""
    if not (found := shutil.which("odiff")):
        return None
    path = Path(found).resolve()
    if (finder := path.parents[1] / "binary.js").exists():
        return Path(run(["node", "-p", "require(process.argv[1]).findBinary()", finder]).output.strip())
    return path


def _odiff_processes(program: Path, expected: Path, actual: Path) -> Verdict:
    def matches(path: Path) -> bool:
        return run([program, path, actual / path.name, "--threshold", 0], statuses=(0, 22)).status == 0

    start = time.perf_counter()
    with ThreadPoolExecutor(core_count()) as pool:
        verdicts = list(pool.map(matches, expected.iterdir()))
    return time.perf_counter() - start, all(verdicts)


def _odiff_servers(program: Path, expected: Path, actual: Path) -> Verdict:
    """One odiff a core, in the server mode that spares it a process a pair. Its start is not timed."""
    pairs = list(enumerate(sorted(expected.iterdir())))

    def ask(server: Server, share: list[tuple[int, Path]]) -> list[bool]:
        matches = []
        for number, path in share:
            request = {"requestId": number, "base": str(path), "compare": str(actual / path.name)}
            server.send(json.dumps(request | {"output": "", "options": {"threshold": 0}}))
            if "match" not in (answer := json.loads(server.receive())):
                raise CommandFailed(f"odiff: {answer}")
            matches.append(answer["match"])
        return matches

    cores = core_count()
    with ExitStack() as stack, ThreadPoolExecutor(cores) as pool:
        servers = [stack.enter_context(serving([program, "--server"])) for _ in range(cores)]
        for server in servers:
            server.receive()
        start = time.perf_counter()
        shares = list(pool.map(ask, servers, (pairs[first::cores] for first in range(cores))))
        return time.perf_counter() - start, all(map(all, shares))


def _compare(case: str, bench: Bench) -> Iterator[Result]:
    target = 5 if case == "identical" else 1
    result = Result(f"compare-{case}", f"Compare 100 frames, {CASES[case]}", target=target, against="odiff")
    folders = _frames(bench, "expected"), _actual(bench, case)
    program = None if bench.ours_only else _find_odiff()
    theirs, result.note = None, bench.absent("odiff")
    if program:
        # A server must write a picture of each difference, which our side does not.
        modes = [_odiff_processes] if case == "different" else [_odiff_processes, _odiff_servers]
        theirs = min((partial(mode, program, *folders) for mode in modes), key=lambda side: side())
        result.note = "as servers" if theirs.func is _odiff_servers else "a process a pair"
    sides = bench.interleave(partial(_ours, *folders), theirs)
    result.ours, result.theirs = ([seconds for seconds, _ in side] for side in sides)
    right = all(match == (case != "different") for side in sides for _, match in side)
    result.check = Check(right, "the verdicts are right" if right else "a verdict is wrong")
    yield result


ROWS = [Row(f"compare-{case}", partial(_compare, case)) for case in CASES]
