"""Runs whole processes, for their time and their peak memory."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[1]
RENDER3D = (sys.executable, "-m", "render3d")
MESA = {"LIBGL_ALWAYS_SOFTWARE": "1", "GALLIUM_DRIVER": "llvmpipe"}  # never a graphics card

_POLL_SECONDS = 0.01


class CommandFailed(Exception):
    pass


@dataclass(frozen=True)
class Finished:
    seconds: float
    output: str
    status: int
    megabytes: float  # 0 unless memory was watched


def run(
    command: Sequence[object],
    env: Mapping[str, str] | None = None,
    statuses: Collection[int] = (0,),
    watch_memory: bool = False,
    folder: Path = ROOT,
) -> Finished:
    words = [str(word) for word in command]
    peaks: dict[int, float] = {}
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        with subprocess.Popen(words, stdout=output, stderr=errors, cwd=folder, env=_with(env)) as process:
            while watch_memory and process.poll() is None:
                peaks.update(_peaks(process.pid))
                time.sleep(_POLL_SECONDS)
        seconds = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        if process.returncode not in statuses:
            raise CommandFailed(f"{' '.join(words)}: status {process.returncode}: {errors.read()[-600:]}")
        return Finished(seconds, output.read(), process.returncode, sum(peaks.values()))


def _peaks(pid: int) -> Iterator[tuple[int, float]]:
    """The peak resident megabytes of a process and of each below it, such as an encoder.

    `wait4` would give only the largest of them, and never less than this process's own.
    """
    with suppress(FileNotFoundError, ProcessLookupError):
        if peak := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text()):
            yield pid, int(peak[1]) * 1024 / 1e6
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in children.read_text().split():
                yield from _peaks(int(child))


class Server:
    """A process that stays up, and answers each line with a line."""

    def __init__(self, process: subprocess.Popen[str]) -> None:
        assert process.stdin and process.stdout
        self.pid, self._name, self._input, self._output = (
            process.pid,
            process.args,
            process.stdin,
            process.stdout,
        )

    def send(self, line: str) -> None:
        print(line, file=self._input, flush=True)

    def receive(self) -> str:
        if not (line := self._output.readline()):
            raise CommandFailed(f"{self._name!r} ended early")
        return line.strip()


@contextmanager
def serving(command: Sequence[object], env: Mapping[str, str] | None = None) -> Iterator[Server]:
    words = [str(word) for word in command]
    pipe = subprocess.PIPE
    with subprocess.Popen(words, stdin=pipe, stdout=pipe, text=True, cwd=ROOT, env=_with(env)) as process:
        try:
            yield Server(process)
        finally:
            process.terminate()


def _with(env: Mapping[str, str] | None) -> dict[str, str]:
    return {**os.environ, **(env or {})}
