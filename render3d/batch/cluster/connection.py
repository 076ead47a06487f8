"""A connection to a Dask cluster, checked before use and while waiting."""

import asyncio
import logging
import math
import pkgutil
import sys
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import dask.config
from cachetools import LRUCache
from distributed import Client, KilledWorker

from render3d.batch.cluster import messages
from render3d.batch.cluster.heartbeats import Heartbeats
from render3d.batch.digests import input_digest
from render3d.errors import Render3dError, log
from render3d.version import __version__

CONNECT_SECONDS = 5
FIRST_WORKER_SECONDS = 5
WORKERLESS_SECONDS = 30  # once running: long enough for a nanny to restart its worker
KEPT_INPUT_BYTES = 2**30
_POLL_SECONDS = 0.5


class ClusterLost(BaseException):
    """Ends the batch. It is no `Exception`, which would fail just one job."""


@dataclass
class Call:
    """A function on its way through the cluster, with all that it takes to submit it again."""

    function: partial[Any]
    files: Sequence[Path]
    generation: int = 0
    task: Any = None  # Dask's future
    download: Future[dict[str, Any]] | None = None


class Connection:
    """Safe to use from many threads."""

    def __init__(self, client: Any, address: str) -> None:
        self._client = client
        self._address = address
        self.slots: int = sum(client.nthreads().values())
        self.stopping = threading.Event()
        self._lock = threading.Lock()
        self._inputs = LRUCache[str, tuple[Any, int]](KEPT_INPUT_BYTES, lambda sent: sent[1])
        self._heartbeats = Heartbeats()
        self._checked_at = -math.inf
        self._give_up_at = math.inf  # unless a worker answers by then
        self._allowed: list[str] | None = None  # while some workers are frozen, the others
        self._generation = 0  # counts the changes of `_allowed`
        self._check_workers()

    def submit(self, function: partial[Any], files: Sequence[Path] = ()) -> Call:
        """Have a worker call `function` with a list of the files' contents."""
        call = Call(function, files)
        self._start(call)
        return call

    def result(self, call: Call) -> Any:
        try:
            while True:
                self._check_connected()
                with suppress(TimeoutError):
                    return messages.unpack(self._response(call))
                self._check_workers()
                if call.generation != self._generation:
                    self._start(call)
        except KilledWorker:
            raise Render3dError("every worker that tried it died, perhaps out of memory") from None
        except CancelledError:
            raise self._lost() from None

    def _start(self, call: Call) -> None:
        """Under new keys, since a task or a transfer under an old one may be stuck on a frozen worker."""
        self._check_connected()
        if call.download:
            call.download.cancel()
        respond = partial(messages.respond, __version__, messages.dumps(call.function))
        key = f"{call.function.func.__name__}-{uuid.uuid4().hex}"
        with self._lock:
            contents = [self._send_file(path) for path in call.files]
            call.task = self._submit(respond, contents, key)
            call.generation, call.download = self._generation, None

    def _send_file(self, path: Path) -> Any:
        """Keyed by content, so that it reaches each worker once however many jobs use it.

        It is a task, not scattered data: the scheduler can then make it again if its worker dies.
        """
        key = f"render3d-file-{input_digest(path)}-{self._generation}"
        if key not in self._inputs:
            content = path.read_bytes()
            self._inputs[key] = self._submit(bytes, content, key), min(len(content), KEPT_INPUT_BYTES)
        return self._inputs[key][0]

    def _submit(self, function: Callable[[Any], bytes], argument: object, key: str) -> Any:
        return self._client.submit(function, argument, key=key, workers=self._allowed)

    def _response(self, call: Call) -> bytes:
        """Raises TimeoutError if it has not arrived yet."""
        if call.download is None:
            if error := call.task.exception(_POLL_SECONDS):
                raise error
            # Dask's own `result` would start a slow download afresh at every timeout.
            request = self._scheduler().gather(keys=[call.task.key])
            call.download = asyncio.run_coroutine_threadsafe(request, self._client.loop.asyncio_loop)
        if call.download.exception(_POLL_SECONDS):
            raise self._lost()
        if (reply := call.download.result())["status"] != "OK":  # its worker died, and it is being made again
            call.download = None
            time.sleep(_POLL_SECONDS)
            raise TimeoutError
        response: bytes = reply["data"][call.task.key]
        return response

    def _check_workers(self) -> None:
        """Route work around frozen workers, and give up if no other has been there for long."""
        with self._lock:
            if time.monotonic() - self._checked_at < _POLL_SECONDS:
                return
            try:
                ask = partial(self._scheduler().identity, n_workers=-1)
                workers = self._client.sync(ask, callback_timeout=WORKERLESS_SECONDS)["workers"]
            except (OSError, RuntimeError):
                raise self._lost() from None
            now = self._checked_at = time.monotonic()
            frozen = self._heartbeats.frozen({name: facts["last_seen"] for name, facts in workers.items()})
            if responsive := sorted(workers.keys() - frozen):
                self._give_up_at = math.inf
                if (allowed := responsive if frozen else None) != self._allowed:
                    self._allowed, self._generation = allowed, self._generation + 1
                    for name in sorted(frozen):
                        log.info("worker %s does not answer, so the others take its work", name)
            elif now < self._give_up_at:
                self._give_up_at = min(self._give_up_at, now + WORKERLESS_SECONDS)
            else:
                raise ClusterLost(f"{self._address}: no worker has answered for {WORKERLESS_SECONDS} s")

    def _scheduler(self) -> Any:
        if (scheduler := self._client.scheduler) is None:
            raise self._lost()
        return scheduler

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
    try:
        client.wait_for_workers(1, timeout=FIRST_WORKER_SECONDS)
    except TimeoutError:
        raise Render3dError(
            f"{address}: the cluster has no workers; start one with: dask worker {address}"
        ) from None
    for software, name, ours, describe in (
        ("Python", "sys:hexversion", sys.hexversion, lambda it: f"{it >> 24}.{it >> 16 & 255}"),
        ("render3d", "render3d.version:__version__", __version__, str),
    ):
        wrong = [
            f"{who} has " + (f"no {software}" if value is None else f"{software} {describe(value)}")
            for who, value in _look_up(client, name).items()
            if value is None or describe(value) != describe(ours)
        ]
        if wrong:
            raise Render3dError(f"{address}: {'; '.join(wrong)}; install {software} {describe(ours)} on each")


def _look_up(client: Any, name: str) -> dict[str, Any]:
    """The value of a "module:attribute" on the scheduler and the workers, or None where there is none.

    Only names travel: another Python's bytecode can crash the process that runs it.
    """
    found = {"the scheduler": None}
    with suppress(ImportError):
        found["the scheduler"] = client.run_on_scheduler(pkgutil.resolve_name, name)
    with suppress(TimeoutError):  # a worker is frozen; every call checks the version again
        answers = client.run(pkgutil.resolve_name, name, on_error="return", callback_timeout=CONNECT_SECONDS)
        for worker, value in answers.items():
            if not isinstance(value, OSError):  # it has just left
                found[f"worker {worker}"] = None if isinstance(value, Exception) else value
    return found
