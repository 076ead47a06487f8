"""Finds a cluster's frozen workers: those that stay connected and no longer answer.

The scheduler drops one only after five minutes, and transfers from it hang even then.
"""

import time
from collections.abc import Mapping

FROZEN_SECONDS = 20  # a worker sends a heartbeat every second or so


class Heartbeats:
    def __init__(self) -> None:
        self._latest: dict[str, tuple[float, float]] = {}  # by the scheduler's clock, and by ours

    def frozen(self, last_seen: Mapping[str, float]) -> set[str]:
        """`last_seen` has the time of each worker's latest heartbeat, by the scheduler's clock."""
        now, newest = time.monotonic(), max(last_seen.values(), default=0)
        for worker, stamp in last_seen.items():
            if worker not in self._latest or self._latest[worker][0] != stamp:
                self._latest[worker] = stamp, now - (newest - stamp)
        return {worker for worker in last_seen if now - self._latest[worker][1] > FROZEN_SECONDS}
