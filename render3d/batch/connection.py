"""A connection to a Dask cluster, checked before use and while waiting."""

import logging
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import dask.config
from distributed import Client, Future, KilledWorker

from render3d.batch.digests import input_digest
from render3d.errors import Render3dError
from render3d.version import __version__

CONNECT_SECONDS = 5
FIRST_WORKER_SECONDS = 5
WORKERLESS_SECONDS = 30  # once running: long enough for a nanny to restart its worker
KEPT_INPUT_BYTES = 2**30
_POLL_SECONDS = 0.5


class ClusterLost(BaseException):
    """Ends the batch. It is no `Exception`, which would fail just one job."""


class Connection:
    """Safe to use from many threads."""

    def __init__(self, client: Any, address: str) -> None:
        self._client = client
        self._address = address
        self.slots: int = sum(client.nthreads().values())
        self.stopping = threading.Event()
        self._inputs: OrderedDict[str, tuple[Future[bytes], int]] = OrderedDict()
        self._sending = threading.Lock()

    def send_file(self, path: Path) -> "Future[bytes]":
        """Keyed by content, so that it reaches each worker once however many jobs use it.

        It is a task, not scattered data: the scheduler can then make it again if its worker dies.
        """
        digest = input_digest(path)
        with self._sending:
            if digest not in self._inputs:
                content = path.read_bytes()
                self._inputs[digest] = (
                    self.submit(bytes, content, key=f"render3d-file-{digest}"),
                    len(content),
                )
            self._inputs.move_to_end(digest)
            future = self._inputs[digest][0]
            while sum(size for _, size in self._inputs.values()) > KEPT_INPUT_BYTES:
                self._inputs.popitem(last=False)
            return future

    def submit(
        self, function: Callable[..., bytes], *arguments: object, key: str | None = None
    ) -> "Future[bytes]":
        self._check_connected()
        future: Future[bytes] = self._client.submit(function, *arguments, key=key, pure=False)
        return future

    def result(self, future: "Future[bytes]") -> bytes:
        had_workers = time.monotonic()
        while True:
            self._check_connected()
            try:
                return future.result(_POLL_SECONDS)
            except KilledWorker:
                raise Render3dError("every worker that tried it died, perhaps out of memory") from None
            except CancelledError:
                raise self._lost() from None
            except TimeoutError:
                if self._worker_count():
                    had_workers = time.monotonic()
            if time.monotonic() - had_workers > WORKERLESS_SECONDS:
                raise ClusterLost(
                    f"{self._address}: the cluster has had no workers for {WORKERLESS_SECONDS} s"
                )

    def _worker_count(self) -> int:
        try:
            return len(self._client.nthreads(callback_timeout=WORKERLESS_SECONDS))
        except (OSError, RuntimeError, AttributeError):  # the last, once the client has dropped its scheduler
            raise self._lost() from None

    def _check_connected(self) -> None:
        if self.stopping.is_set() or self._client.status != "running":
            raise self._lost()

    def _lost(self) -> ClusterLost:
        return ClusterLost(f"{self._address}: lost the connection to the scheduler")


@contextmanager
def connect(address: str) -> Iterator[Connection]:
    for name in ("distributed", "distributed.client"):  # they log tracebacks for what they also raise
        logging.getLogger(name).setLevel(logging.CRITICAL)
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
        try:
            client: Any = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise Render3dError(f"{address}: cannot reach a Dask scheduler: {error}") from None
        try:
            _check_cluster(client, address)
            yield Connection(client, address)
        except ClusterLost as error:
            raise Render3dError(f"{error}; run the batch again to finish it") from None
        finally:
            client.close()


def _check_cluster(client: Any, address: str) -> None:
    def installed_version() -> str:  # nested, so that it travels by value and runs without render3d
        try:
            from render3d.version import __version__ as found
        except ImportError:
            return "no render3d"
        return f"render3d {found}"

    try:
        client.wait_for_workers(1, timeout=FIRST_WORKER_SECONDS)
    except TimeoutError:
        raise Render3dError(
            f"{address}: the cluster has no workers; start one with: dask worker {address}"
        ) from None
    found = {
        f"worker {name}": version
        for name, version in client.run(installed_version, on_error="ignore").items()
    }
    found["the scheduler"] = client.run_on_scheduler(installed_version)
    wrong = [f"{who} has {version}" for who, version in found.items() if version != f"render3d {__version__}"]
    if wrong:
        raise Render3dError(f"{address}: {'; '.join(wrong)}; install render3d {__version__} on each")
