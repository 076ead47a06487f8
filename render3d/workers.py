"""How many cores to use, and a bounded parallel map."""

import functools
import math
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from pathlib import Path, PurePosixPath
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

MEMORY_PER_CORE = 384 * 2**20  # a kernel compiler peaks at 280 MB, beside the process that waits for it

# A fork waits for this lock. Hold it for short work that a child could not bear to inherit half done.
without_forking = threading.RLock()
if sys.platform != "win32":
    os.register_at_fork(
        before=without_forking.acquire,
        after_in_parent=without_forking.release,
        after_in_child=without_forking.release,
    )


def core_count() -> int:
    """The default number of jobs: the cores that this process may run on, within its cgroups' quotas."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return max(min([cores, *_cgroup_quotas(Path("/"))]), 1)


@functools.cache
def _cgroup_quotas(root: Path) -> list[int]:
    """Each CPU and memory quota that holds for this process, as a number of cores."""
    quotas = []
    for folder in _cgroup_folders(root, "cpu"):
        # Version 2 has both numbers in one file.
        match _numbers(folder, "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"):
            case [quota, period]:
                quotas.append(math.ceil(quota / period))
    for folder in _cgroup_folders(root, "memory"):
        limits = _numbers(folder, "memory.max", "memory.high", "memory.limit_in_bytes")
        quotas += [limit // MEMORY_PER_CORE for limit in limits]
    return quotas


def _cgroup_folders(root: Path, controller: str) -> Iterator[Path]:
    """This process's cgroups and their ancestors. A container may see its own only, mounted as the top."""
    for line in _read(root / "proc/self/cgroup").splitlines():
        _, controllers, path = line.split(":", 2)
        if not controllers or controller in controllers.split(","):  # version 2 names none
            top, group = root / "sys/fs/cgroup" / (controllers and controller), PurePosixPath(path.strip("/"))
            yield from (top / each for each in (group, *group.parents))


def _numbers(folder: Path, *names: str) -> list[int]:
    """The numbers in those of the files that exist, without the "max" and "-1" that mean no limit."""
    return [int(word) for name in names for word in _read(folder / name).split() if word.isdecimal()]


def _read(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes())
    except OSError:
        return ""


def map_ahead(
    pool: Executor, function: Callable[[Item], Result], items: Iterable[Item], ahead: int
) -> Generator[Result, None, None]:
    """Like `pool.map`, but with at most `ahead` results under way or waiting."""
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) >= ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


def in_parallel(function: Callable[[Item], object], items: Sequence[Item]) -> None:
    """Run it on each item, a thread each. The first stays on this thread."""
    if len(items) == 1:
        function(items[0])
        return
    with ThreadPoolExecutor(len(items) - 1) as pool:
        others = pool.map(function, items[1:])
        function(items[0])
        list(others)
