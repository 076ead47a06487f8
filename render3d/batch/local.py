"""Runs jobs in local worker processes: loading is mostly Python, and a crash must cost one job only."""

import gc
import logging
import math
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from ctypes import c_int
from functools import partial
from itertools import chain
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import TYPE_CHECKING, Any

from render3d.batch.notices import log_handler
from render3d.batch.records import Result
from render3d.batch.task import Task
from render3d.errors import log
from render3d.process import configure_process

if TYPE_CHECKING:
    from render3d.output.writing import Convert
    from render3d.world.scene import Scene

_QUICK_SECONDS, _MOST_AT_ONCE = 0.1, 8
_STOP_SECONDS = 3.0
_LIGHT_TRIANGLES, _LIGHT_PIXELS = 100_000, 512 * 512  # such a frame is drawn well within that time


def run_locally(
    tasks: Sequence[Task], cores: int, frame_progress: Callable[[int, int], None] | None
) -> Generator[Result, None, None]:
    """Results as they come. With fewer jobs left than cores, those jobs share the idle ones as threads."""
    waiting = deque(tasks)
    busy: dict[Connection, _Worker] = {}
    threads = multiprocessing.RawValue(c_int)
    try:
        while waiting or busy:
            threads.value = -(-cores // (len(waiting) + len(busy)))
            while waiting and len(busy) < cores:
                worker = _Worker(threads, frame_progress is not None, list(busy))
                busy[worker.pipe] = worker
                worker.give([waiting.popleft()])
            ready = wait(busy)
            for worker in [worker for pipe, worker in busy.items() if pipe in ready]:
                match message := worker.receive():
                    case Result():
                        worker.tasks.popleft()
                        if not (worker.process.is_alive() and (worker.tasks or waiting)):
                            waiting.extendleft(reversed(worker.tasks))
                            busy.pop(worker.pipe).stop()
                        elif not worker.tasks:
                            worker.give(_next_tasks(waiting, cores, message.seconds))
                        yield message
                    case ("log", level, text):
                        log.log(level, "%s", text)
                    case ("frames", done, total) if frame_progress:
                        frame_progress(done, total)
    finally:
        for worker in busy.values():
            worker.process.terminate()
        for worker in busy.values():
            worker.stop()


def _next_tasks(waiting: deque[Task], cores: int, last_seconds: float) -> list[Task]:
    """Quick jobs go several at a time, which spares a worker the wait for each, until few are left."""
    count = min(len(waiting) // (4 * cores), _MOST_AT_ONCE) if last_seconds < _QUICK_SECONDS else 1
    return [waiting.popleft() for _ in range(max(count, 1))]


class _Worker:
    def __init__(self, threads: c_int, report_frames: bool, other_pipes: Sequence[Connection]) -> None:
        self.pipe, far_end = multiprocessing.Pipe()
        self.process: BaseProcess
        # A fork need not start Python again, but is safe only on Linux and with no other thread.
        if sys.platform == "linux" and threading.active_count() == 1 and "numpy" not in sys.modules:
            self.process = multiprocessing.get_context("fork").Process(
                target=_serve, args=(far_end, threads, report_frames, [self.pipe, *other_pipes])
            )
        else:
            self.process = multiprocessing.get_context("spawn").Process(
                target=_serve, args=(far_end, threads, report_frames, [])
            )
        # The child inherits an ignored SIGINT: Ctrl-C is for this process, which then stops the workers.
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            self.process.start()
        finally:
            signal.signal(signal.SIGINT, handler)
        far_end.close()

    def give(self, tasks: Sequence[Task]) -> None:
        self.tasks = deque(tasks)  # those that it has yet to report on
        with suppress(OSError):  # `receive` reports its death
            self.pipe.send(tasks)

    def receive(self) -> Any:
        try:
            return self.pipe.recv()
        except (EOFError, OSError):
            self.process.join()
            status = self.process.exitcode or 0
            cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            return Result(
                self.tasks[0].job, "failed", problems=(f"its process died ({cause}), perhaps out of memory",)
            )

    def stop(self) -> None:
        self.pipe.close()
        self.process.join(_STOP_SECONDS)
        self.process.kill()
        self.process.join()


def _serve(pipe: Connection, threads: c_int, report_frames: bool, inherited: Sequence[Connection]) -> None:
    """The main loop of a worker process: run the tasks that come down the pipe, and send their results."""
    for parents_end in inherited:
        parents_end.close()
    log.handlers.clear()  # the parent shows the notices
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    sending = threading.Lock()

    def send(message: object) -> None:
        with sending, suppress(OSError):
            pipe.send(message)

    configure_process()
    from render3d.batch.running import PendingOutputs, load_here, run_job

    def write_pending(scene: "Scene", pending: PendingOutputs) -> None:
        progress = (lambda done, total: send(("frames", done, total))) if report_frames else None
        pending.write(partial(_draw, scene, threads), progress)

    log.setLevel(logging.INFO)
    with suppress(EOFError, OSError, KeyboardInterrupt):
        signal.signal(signal.SIGTERM, _unwind)
        with log_handler(lambda record: send(("log", record.levelno, record.getMessage()))):
            for task in chain.from_iterable(iter(pipe.recv, None)):
                gc.collect()  # the last scene
                gc.freeze()  # the next collection need not search the libraries' many lasting objects
                send(run_job(task, partial(load_here, write_pending=write_pending)))
    os._exit(0)  # tearing the interpreter down only takes time, and every file is closed


def _unwind(number: int, frame: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # a second one must not cut the clean-up short
    raise KeyboardInterrupt


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _draw(
    scene: "Scene", threads: c_int, numbers: Sequence[int], convert: "Convert"
) -> Generator[Any, None, None]:
    """Start again on more threads whenever the job's share of the cores has doubled."""
    from render3d.render.renderer import frame_source

    is_light = scene.triangles <= _LIGHT_TRIANGLES and math.prod(scene.size) <= _LIGHT_PIXELS
    done = 0
    while done < len(numbers):
        share = threads.value
        renderer = frame_source(scene, jobs=share, in_this_thread=is_light)
        with closing(renderer.draw(numbers[done:], convert)) as frames:
            for payload in frames:
                yield payload
                done += 1
                if threads.value >= 2 * share:
                    break
