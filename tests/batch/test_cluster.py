"""A real scheduler and real workers on loopback, each in a folder of its own."""

import json
import os
import pickle
import pickletools
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path, PureWindowsPath

import pytest

import render3d
from render3d.batch.cluster import messages
from tests.output.test_audio import tone
from tests.running import RENDER3D, TRIANGLE, color_of, fading, posix_only, save, started, wait_until, wall

distributed = pytest.importorskip("distributed")

DASK = (sys.executable, "-m", "dask")
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


class Cluster:
    def __init__(self, folders, stack):
        self._folders, self._stack = folders, stack
        folder = folders.mktemp("scheduler")
        self.scheduler = self._start(folder, "scheduler", "--port", "0", "--scheduler-file", "address.json")
        note = folder / "address.json"
        wait_until(lambda: note.exists() and note.read_text().rstrip().endswith("}"))
        self.address = json.loads(note.read_text())["address"]
        self.client = stack.enter_context(distributed.Client(self.address, set_as_default=False, timeout=5))

    def add_workers(self, count, **environment):
        total = len(self.client.nthreads()) + count
        command = ("worker", self.address, "--nthreads", "1", "--no-nanny")
        workers = [self._start(self._folders.mktemp("worker"), *command, **environment) for _ in range(count)]
        self.client.wait_for_workers(total, timeout=60)
        return workers

    def _start(self, folder, *command, **environment):
        options = {"cwd": folder, "stderr": subprocess.DEVNULL, "env": os.environ | environment}
        return self._stack.enter_context(started(*DASK, *command, *LOOPBACK, **options))


@contextmanager
def new_cluster(folders):
    with ExitStack() as stack:
        yield Cluster(folders, stack)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with new_cluster(tmp_path_factory) as cluster:
        cluster.workers = cluster.add_workers(2)
        yield cluster


def digests(folder):
    jobs = json.loads(Path(folder, "manifest.json").read_text())["jobs"]
    return {output["path"]: output["sha256"] for job in jobs for output in job["outputs"]}


def test_shots_includes_and_sound_equal_a_local_run(run, cluster):
    tone("theme.wav", 1)
    save("parts/wall.json", wall({"color": "${tint}"}))
    include = {"type": "include", "file": "wall.json", "params": {"tint": "${tint}"}}
    save("parts/shot.json", wall({}, objects=[include], params={"tint": "red"}))
    shots = [{"scene": "parts/shot.json"}, {"raster": "pillow", "transition": "fade"}]
    save("a.json", {"duration": 1, "fps": 4, "audio": "theme.wav", "shots": shots})
    save("rows.csv", "tint\nlime\nblue\n")
    command = ("batch", "a.json", "--params", "rows.csv", "--format", "png,mov", "--no-index")
    assert run(*command, "--out-dir", "here")[0] == 0
    assert run(*command, "--out-dir", "there", "--scheduler", cluster.address)[0] == 0
    for name in ("a-001.mov", "a-002.png"):
        assert Path("here", name).read_bytes() == Path("there", name).read_bytes()
    assert color_of("there/a-002.png") == (0, 0, 255)
    assert "2 up to date" in run(*command, "--out-dir", "here")[2]
    tone("theme.wav", 2)
    assert "2 rendered" in run(*command, "--out-dir", "here")[2]


def test_many_jobs_equal_a_local_run_with_no_files_shared(run, cluster):
    save("textures/t.png", (10, 200, 30))
    for number in range(4):
        save(f"in/{number}.json", wall({"texture": "../textures/t.png"}, seed=number, duration=0.1))
    save("in/model.obj", "mtllib ../textures/m.mtl\nusemtl paint\n" + TRIANGLE)
    save("textures/m.mtl", "newmtl paint\nKd 1 0 0\n")
    save("in/bad.yaml", "objects: 3")
    options = ("--format", "png,gif,mp4", "--size", "32x24", "--raster", "pillow")
    with distributed.get_task_stream(cluster.client) as stream:
        assert (
            run("batch", Path.cwd() / "in", "--out-dir", "far", *options, "--scheduler", cluster.address)[0]
            == 1
        )
    run("batch", "in", "--out-dir", "near", *options)
    assert len(digests("far")) == 15
    assert digests("far") == digests("near")
    assert color_of("far/3.png") == (10, 200, 30)
    assert sum(task["key"].startswith("render3d-file") for task in stream.data) == 7  # the texture only once


def test_lone_models_are_loaded_only_by_the_workers_with_the_same_results(run, cluster):
    save("in/a.obj", TRIANGLE)
    save("in/b-bad.stl", "solid")
    save("in/c-late.obj", "#\n" * 2**16 + "mtllib m.mtl\nusemtl paint\n" + TRIANGLE)
    save("in/m.mtl", "newmtl paint\nKd 1 0 0\n")
    for number in range(3):
        save(f"in/d{number}.obj", TRIANGLE)
    options = ("--format", "png,jpg", "--size", "32x24", "--raster", "pillow", "--background", "transparent")
    with distributed.get_task_stream(cluster.client) as stream:
        run("batch", "in", "--out-dir", "far", *options, "--scheduler", cluster.address)
    run("batch", "in", "--out-dir", "near", *options)
    far, near = (
        [job | {"seconds": 0} for job in json.loads(Path(folder, "manifest.json").read_text())["jobs"]]
        for folder in ("far", "near")
    )
    assert far == near
    assert [job["status"] for job in far].count("rendered") == 5
    assert sum(task["key"].startswith("render_alone") for task in stream.data) >= 4


def test_one_animation_is_split_between_the_workers(run, cluster):
    moving = {"type": "box", "position": {"from": [-1, 0, 0], "to": [1, 0, 0]}}
    save("a.json", {"size": [48, 32], "raster": "pillow", "duration": 1, "trails": 0.02, "objects": [moving]})
    options = ("--format", "frames,mp4,gif")
    with distributed.get_task_stream(cluster.client) as stream:
        assert run("batch", "a.json", "--out-dir", "far", *options, "--scheduler", cluster.address)[0] == 0
    run("batch", "a.json", "--out-dir", "near", *options)
    assert digests("far") == digests("near")
    assert len({task["worker"] for task in stream.data if task["key"].startswith("perform")}) == 2


def test_an_absolute_path_is_followed_on_the_cluster_unless_it_names_a_drive(run, cluster):
    save("t.png", (1, 2, 3))
    save("a.json", wall({"texture": str(Path("t.png").absolute())}))
    error = run("batch", "a.json", "--out-dir", "out", "--scheduler", cluster.address)[2]
    assert ("drawn here" in error) == (sys.platform == "win32")
    assert color_of("out/a.png") == (1, 2, 3)


@pytest.mark.parametrize("path", [Path, lambda name: Path(name).absolute()])
def test_the_environment_option_reaches_the_workers(run, cluster, path):
    save("sky.png", (200, 100, 50))
    save("a.obj", TRIANGLE)
    options = (
        "--size",
        "32x24",
        "--raster",
        "pillow",
        "--background",
        "environment",
        "--environment",
        path("sky.png"),
    )
    assert (
        "drawn here"
        not in run("batch", "a.obj", "--out-dir", "far", *options, "--scheduler", cluster.address)[2]
    )
    run("batch", "a.obj", "--out-dir", "near", *options)
    assert digests("far") == digests("near") != {}


def test_no_bytecode_is_sent(run, cluster, monkeypatch):
    """Bytecode crashes another version of Python."""
    import cloudpickle

    sent = []
    by_value = cloudpickle.Pickler._dynamic_function_reduce
    monkeypatch.setattr(
        cloudpickle.Pickler, "_dynamic_function_reduce", lambda *it: sent.append(it[1]) or by_value(*it)
    )
    save("a.json", fading())
    assert run("batch", "a.json", "--out-dir", "out", "--scheduler", cluster.address)[0] == 0
    assert sent == []
    cluster.client.run(lambda: None)
    assert sent


def test_a_path_arrives_as_one_of_the_receivers_kind():
    error = render3d.AssetError("damaged")
    error.files = (PureWindowsPath(r"in\a.png"), Path("b.png"))
    message = messages.dumps(error)
    assert {word for _, word, _ in pickletools.genops(message) if str(word).endswith("Path")} == {"Path"}
    assert pickle.loads(message).files == (Path("in", "a.png"), Path("b.png"))


def test_another_python_is_refused(run, cluster, monkeypatch):
    save("a.json", fading())
    monkeypatch.setattr(sys, "hexversion", 0x036300F0)
    status, _, error = run("batch", "a.json", "--out-dir", "out", "--scheduler", cluster.address)
    assert status == 2
    assert f"the scheduler has Python 3.{sys.version_info.minor}; worker" in error
    assert "install Python 3.99 on each" in error


@posix_only
@pytest.mark.parametrize("from_the_start", [False, True])
def test_a_frozen_worker_leaves_its_work_to_the_other(run, cluster, monkeypatch, from_the_start):
    monkeypatch.setattr("render3d.batch.cluster.heartbeats.FROZEN_SECONDS", 2)
    monkeypatch.setattr("render3d.batch.cluster.connection.CONNECT_SECONDS", 1)

    def freeze(*_):
        cluster.workers[0].send_signal(signal.SIGSTOP)

    if from_the_start:
        freeze()
    monkeypatch.setattr("render3d.cli.progress.Progress.__call__", freeze)
    monkeypatch.setattr("render3d.batch.cluster.client.RANGE_PIXELS", 1)
    save("a.json", fading(30))
    try:
        options = ("--format", "frames", "--scheduler", cluster.address)
        status, _, error = run("batch", "a.json", "--out-dir", "out", *options)
    finally:
        cluster.workers[0].send_signal(signal.SIGCONT)
        cluster.client.run(os.getpid)
    assert status == 0
    assert "does not answer, so the others take its work" in error
    assert [color_of(f"out/a/{number:04d}.png")[0] for number in range(30)] == list(range(30))


@posix_only
def test_a_cluster_of_frozen_workers_ends_the_batch(run, cluster, monkeypatch):
    monkeypatch.setattr("render3d.batch.cluster.heartbeats.FROZEN_SECONDS", 0.2)
    monkeypatch.setattr("render3d.batch.cluster.connection.CONNECT_SECONDS", 0.5)
    monkeypatch.setattr("render3d.batch.cluster.connection.WORKERLESS_SECONDS", 1)
    save("a.json", fading())
    with ExitStack() as stack:
        for worker in cluster.workers:
            worker.send_signal(signal.SIGSTOP)
            stack.callback(worker.send_signal, signal.SIGCONT)
        status, _, error = run("batch", "a.json", "--out-dir", "out", "--scheduler", cluster.address)
    assert status == 2
    assert "no worker has answered" in error


def start_long_batch(cluster):
    save("a.json", fading(250))
    options = ("--format", "frames", "--size", "320x240", "--scheduler", cluster.address)
    return started(*RENDER3D, "batch", "a.json", "--out-dir", "out", *options)


def test_a_killed_worker_costs_only_a_retry(run, cluster):
    with start_long_batch(cluster) as process:
        wait_until(
            lambda: all(
                any("perform" in key for key in keys) for keys in cluster.client.processing().values()
            )
        )
        cluster.workers[0].kill()
        assert process.wait(120) == 0
    assert [color_of(f"out/a/{number:04d}.png")[0] for number in range(250)] == list(range(250))


def test_clusters_that_cannot_serve(run, tmp_path_factory, monkeypatch):
    monkeypatch.setattr("render3d.batch.cluster.connection.FIRST_WORKER_SECONDS", 0.2)
    save("b.json", fading())
    shutil.copytree(Path(render3d.__file__).parent, "old/render3d", symlinks=True)
    save("old/render3d/version.py", '__version__ = "0.0.0"')
    with new_cluster(tmp_path_factory) as cluster:
        arguments = ("batch", "b.json", "--out-dir", "out", "--scheduler", cluster.address)
        status, _, error = run(*arguments)
        assert status == 2
        assert "the cluster has no workers" in error
        cluster.add_workers(1, PYTHONPATH=str(Path("old").absolute()))
        status, _, error = run(*arguments)
        assert status == 2
        assert "has render3d 0.0.0" in error


def test_an_unreachable_scheduler(run, monkeypatch):
    monkeypatch.setattr("render3d.batch.cluster.connection.CONNECT_SECONDS", 0.3)
    save("a.json", fading())
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unanswered.getsockname()[1]}"
        status, _, error = run("batch", "a.json", "--out-dir", "out", "--scheduler", address)
    assert status == 2
    assert "cannot reach a Dask scheduler" in error


def test_a_scheduler_that_dies_ends_the_batch(run, cluster):
    """Last, since it ends the shared cluster."""
    with start_long_batch(cluster) as process:
        wait_until(
            lambda: any("perform" in key for keys in cluster.client.processing().values() for key in keys)
        )
        cluster.client.close()
        cluster.scheduler.kill()
        error = process.communicate(timeout=60)[1]
    assert process.returncode == 2
    assert "lost the connection" in error
    assert "Traceback" not in error
