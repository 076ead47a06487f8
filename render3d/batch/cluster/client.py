"""Jobs on a Dask cluster. This process reads the inputs and writes the outputs; the workers draw."""

import os
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from render3d.batch.cluster import remote
from render3d.batch.cluster.connection import Call, Connection, connect
from render3d.batch.digests import input_digest, text_digest
from render3d.batch.planning.jobs import SEQUENCE, Job
from render3d.batch.records import Result, settings_digest
from render3d.batch.running import LoadedJob, PendingOutputs, load_here, run_job
from render3d.batch.task import Task
from render3d.errors import log
from render3d.output.staging import as_write_error
from render3d.output.writing import Convert, Progress, staged
from render3d.render.renderer import frame_source
from render3d.scene import ENVIRONMENTS
from render3d.world.scene import Scene

Submit: TypeAlias = Callable[[Callable[[Scene], Any]], Call]

MAX_OPEN_JOBS = 32
RANGE_PIXELS = 16_000_000  # a task's frames: 17 at 720p
WHOLE_JOB_PIXELS = 150_000_000  # up to this, one worker may also encode: 160 frames at 720p
_LONE_MODEL_BYTES = 2**26
_TASKS_A_SLOT = 2  # one running, and one on its way


def run_on_cluster(
    tasks: Sequence[Task], address: str, frame_progress: Progress | None
) -> Generator[Result, None, None]:
    with connect(address) as connection:
        dispatcher = _Dispatcher(connection, len(tasks), frame_progress)
        pool = ThreadPoolExecutor(dispatcher.open_jobs)
        try:
            for future in as_completed([pool.submit(dispatcher.run, task) for task in tasks]):
                dispatcher.jobs_left -= 1
                yield future.result()
        finally:
            connection.stopping.set()
            pool.shutdown(cancel_futures=True)


class _Dispatcher:
    def __init__(self, connection: Connection, job_count: int, frame_progress: Progress | None) -> None:
        self._connection = connection
        self._frame_progress = frame_progress
        self.jobs_left = job_count

    @property
    def open_jobs(self) -> int:
        return min(self.jobs_left, self._connection.slots * _TASKS_A_SLOT, MAX_OPEN_JOBS)

    def run(self, task: Task) -> Result:
        # From a relative source, only what the scene itself names by an absolute path has one.
        near = source = task.job.source
        if source.is_absolute():
            with suppress(ValueError):  # on another Windows drive
                near = Path(os.path.relpath(source.parent.resolve()), source.name)
        result = run_job(
            replace(task, job=replace(task.job, source=near)), partial(self._load, task.record is None)
        )
        return replace(result, job=task.job)

    def _load(self, from_scratch: bool, job: Job) -> LoadedJob:
        """A model that is whole in one file is loaded only once, by the worker that draws it."""
        if from_scratch and self.jobs_left >= self._connection.slots and _is_lone_still(job):
            targets = list(job.targets(animated=False).values())
            # No other job needs this file, so it travels inside the task.
            render = partial(
                remote.render_alone, _request(job, [job.source]), [job.source.read_bytes()], targets
            )
            rendered, notices = self._connection.result(self._connection.submit(render))
            if rendered:
                clip, files = rendered
                publish = partial(_publish, lambda: _relay_log(files, notices))
                return LoadedJob(replace(clip, inputs=(job.source,)), False, publish)
        return load_here(job, self._write_pending)

    def _write_pending(self, scene: Scene, pending: PendingOutputs) -> None:
        fixed = [path for path in scene.files if path.drive]  # on Windows
        if fixed:
            log.warning(
                "%s: workers cannot follow the absolute path %s, so it is drawn here",
                pending.job.source,
                fixed[0],
            )
            pending.write(frame_source(scene).draw, self._frame_progress)
            return
        files = [path for path in scene.files if path.is_file()]
        request = _request(pending.job, files)

        def submit(work: Callable[[Scene], Any]) -> Call:
            return self._connection.submit(partial(remote.perform, request, work), files)

        width, height = pending.clip.size
        is_short = width * height * len(pending.clip.numbers) <= WHOLE_JOB_PIXELS
        has_sequence = any(target.numbering for target in pending.targets)
        needs_files = bool(pending.clip.audio)  # a worker keeps a scene's files only while it loads
        if is_short and not (has_sequence or needs_files) and self.jobs_left >= self._connection.slots:
            # With jobs enough for every worker, encoding there too keeps this machine from being the limit.
            work = partial(remote.write_files, pending.clip, pending.targets)
            _publish(lambda: self._receive(submit(work)), pending)
        else:
            pending.write(partial(self._draw_ranges, submit, width * height), self._frame_progress)

    def _receive(self, call: Call) -> Any:
        return _relay_log(*self._connection.result(call))

    def _draw_ranges(
        self, submit: Submit, frame_pixels: int, numbers: Sequence[int], convert: Convert
    ) -> Generator[Any, None, None]:
        most_tasks = self._connection.slots * _TASKS_A_SLOT
        length = max(1, min(RANGE_PIXELS // frame_pixels, len(numbers) // most_tasks))
        in_flight: deque[Call] = deque()
        for start in range(0, len(numbers), length):
            in_flight.append(submit(partial(remote.draw_range, numbers[start : start + length], convert)))
            while len(in_flight) > most_tasks // max(self.open_jobs, 1):
                yield from self._receive(in_flight.popleft())
        while in_flight:
            yield from self._receive(in_flight.popleft())


def _request(job: Job, files: Sequence[Path]) -> remote.SceneRequest:
    working_folder = Path.cwd().parts[1:]
    root = Path(*[".."] * len(working_folder))  # as seen from the worker's copy of that folder
    paths = tuple((root.joinpath(*path.parts[1:]) if path.anchor else path).as_posix() for path in files)
    key = text_digest(settings_digest(job), paths, [input_digest(path) for path in files])
    return remote.SceneRequest(key, paths, working_folder, replace(job.options, root=root.as_posix()))


def _relay_log(result: Any, notices: Sequence[tuple[int, str]]) -> Any:
    """Log here what a worker logged, and pass its result on."""
    for level, text in notices:
        log.log(level, "%s", text)
    return result


def _publish(get_contents: Callable[[], Sequence[bytes]], pending: PendingOutputs) -> None:
    with staged(pending.clip, pending.targets, before_publishing=pending.before_publishing) as drafts:
        for target, draft, content in zip(pending.targets, drafts, get_contents(), strict=True):
            with as_write_error(target.path):
                draft.write_bytes(content)


def _is_lone_still(job: Job) -> bool:
    """A guess from one look at the file, which the worker checks."""
    options, source = job.options, job.source
    is_plain = not (
        options.overrides or job.row or options.turntable or job.frames or SEQUENCE in job.formats
    )
    if options.environment not in (None, *ENVIRONMENTS):  # a second file
        return False
    if not is_plain or source.drive or source.suffix.lower() not in (".stl", ".obj", ".ply"):
        return False
    try:
        if not source.is_file() or source.stat().st_size > _LONE_MODEL_BYTES:
            return False
        with source.open("rb") as file:
            opening = file.read(2**16).lower()
    except OSError:
        return False
    return b"mtllib" not in opening and b"texturefile" not in opening
