import hashlib
import json
import shutil
import time
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from render3d import OutputError, Render3dError, __version__
from render3d.compare.tolerance import Tolerance
from render3d.golden import suite
from render3d.golden.check import Policy, check
from render3d.golden.subject import frames_subject
from tests.running import posix_only

PATH = Path("golden/clip.golden.json")
PREVIEWS = Path("golden/clip.previews")


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def clip(*changed, count=9):
    frames = [np.full((4, 6, 4), (number, 50, 60, 255), np.uint8) for number in range(count)]
    for number in changed:
        frames[number][1, 2, 1] += 1
    return frames


def run(frames, numbers=None, source=None, **policy):
    return check("clip", replace(frames_subject(frames), source=source), PATH, Policy(**policy), numbers)


def on_disk():
    return {path.name: (path.stat().st_ino, path.read_bytes()) for path in PATH.parent.iterdir()}


def edit(**changes):
    PATH.write_text(json.dumps(json.loads(PATH.read_text()) | changes))


def test_a_missing_baseline_fails_and_writes_nothing():
    assert (run(clip()).status, PATH.parent.exists()) == ("missing", False)


def test_the_format_is_as_documented():
    assert run(clip(), update=True).status == "created"
    assert sorted(on_disk()) == [
        "clip.0000.png",
        "clip.0004.png",
        "clip.0008.png",
        "clip.golden.json",
        "clip.previews",
    ]
    document = json.loads(PATH.read_text())
    assert (document["format"], document["render3d"], document["size"]) == (2, __version__, [6, 4])
    assert document["hashes"]["7"] == hashlib.sha256(bytes([7, 50, 60, 255] * 24)).hexdigest()[:32]
    assert document["previews"] == hashlib.sha256(PREVIEWS.read_bytes()).hexdigest()
    with zipfile.ZipFile(PREVIEWS) as archive:
        assert archive.namelist() == [f"{document['hashes'][frame][:16]}.webp" for frame in "123567"]


def test_recording_again_gives_the_same_bytes(monkeypatch):
    run(clip(), update=True)
    first = {name: content for name, (_, content) in on_disk().items()}
    shutil.rmtree(PATH.parent)
    monkeypatch.setattr(time, "time", lambda: 2e9)
    run(clip(1, 4), update=True)
    run(clip(), range(5), update=True)
    assert {name: content for name, (_, content) in on_disk().items()} == first


@pytest.mark.parametrize("number", range(9))
def test_every_frame_is_checked(number):
    run(clip(), update=True)
    outcome = run(clip(number))
    assert (outcome.status, outcome.frames_that_are("changed")) == ("failed", [number])


def test_the_hash_ignores_only_hidden_colour():
    run([np.full((2, 2, 4), (9, 9, 9, 0), np.uint8)], update=True)
    assert run([np.zeros((2, 2, 4), np.uint8)]).ok
    assert not run([np.full((2, 2, 4), (9, 9, 9, 1), np.uint8)]).ok


def test_shape_counts_even_where_the_bytes_are_the_same():
    run(clip(), update=True)
    assert run([frame.reshape(6, 4, 4) for frame in clip()]).messages == ("the size is 4x6, not 6x4",)
    assert run(clip(count=8)).messages == ("the frame count is 8, not 9",)
    assert run(clip(count=10), tolerance=Tolerance(255)).status == "failed"


def test_under_a_tolerance_a_changed_frame_with_no_picture_fails():
    run(clip(), update=True)
    outcome = run(clip(3, 4), tolerance=Tolerance(1))
    assert (outcome.frames_that_are("unchecked"), outcome.frames_that_are("tolerated")) == ([3], [4])
    assert outcome.status == "failed" and "cannot apply to frame 3" in outcome.messages[-1]
    run(clip(), update=True, store="all")
    assert run(clip(3, 4), tolerance=Tolerance(1)).messages == ()


@pytest.mark.parametrize(
    "tolerance",
    [Tolerance(1), Tolerance(max_pixels=1), Tolerance(perceptual=0.1), Tolerance(ignore=((0, 0, 1, 1),))],
)
def test_no_tolerance_passes_an_object_missing_from_the_frames_between_the_stored_ones(tolerance):
    frames = clip(count=60)
    run(frames, update=True)
    for number in set(range(60)) - {0, 29, 59}:
        frames[number][1:3, 2:5, :3] = 255
    outcome = run(frames, tolerance=tolerance)
    assert (outcome.status, outcome.messages[0]) == ("failed", "frames 1-28, 30-58 changed (57 of 60)")


def test_update_rewrites_only_what_differs():
    run(clip(), update=True)
    edit(render3d="0.0.1")
    before = on_disk()
    assert (run(clip(), update=True).status, on_disk()) == ("passed", before)
    assert run(clip(3, 4), update=True).status == "updated"
    assert {name for name, file in on_disk().items() if file != before[name]} == {
        "clip.0004.png",
        PATH.name,
        PREVIEWS.name,
    }
    assert run(clip(3, 4)).status == "passed"


def test_update_keeps_the_choice_of_store_and_drops_old_pictures():
    run(clip(), update=True, store="all")
    run(clip(count=5), update=True)
    assert len(on_disk()) == 6
    run(clip(count=5), update=True, store=1)
    assert sorted(on_disk()) == ["clip.0002.png", PATH.name, PREVIEWS.name]


def test_updating_some_frames_keeps_the_record_of_the_rest():
    run(clip(), update=True)
    run(clip(0, 4), range(3, 6), update=True)
    assert run(clip(4)).status == "passed"


def test_frames_that_were_never_recorded_fail():
    run(clip(), range(3), update=True)
    assert run(clip()).messages == ("the baseline has no record of frames 3-8",)


def test_a_failed_write_leaves_the_baseline_as_it_was(monkeypatch):
    run(clip(), update=True)
    before, write = on_disk(), Path.write_bytes

    def fill_up(path, data):
        if "0008" in path.name:
            raise OSError(28, "No space left on device")
        return write(path, data)

    monkeypatch.setattr(Path, "write_bytes", fill_up)
    with pytest.raises(OutputError, match="No space"):
        run(clip(0, 8), update=True)
    assert on_disk() == before


@pytest.mark.parametrize("lost", [Path("golden/clip.0004.png"), PREVIEWS])
def test_a_lost_file_fails_and_update_restores_it(lost):
    run(clip(), update=True)
    lost.unlink()
    assert run(clip()).messages == (f"{lost} is missing or is not the file recorded",)
    assert [run(clip(), update=update).status for update in (True, False)] == ["updated", "passed"]


@pytest.mark.parametrize(
    "damage",
    [
        lambda: Image.new("RGB", (6, 4)).save("golden/clip.0004.png"),
        lambda: PREVIEWS.write_text("my notes"),
        lambda: PATH.write_text("<<<<<<< HEAD\n" + PATH.read_text()),
        lambda: PATH.write_text("[]"),
        lambda: edit(hashes={}),
        lambda: edit(pictures=["../x"]),
        lambda: edit(sides={"../x": ""}),
        lambda: edit(model={"bounds": 1}),
        lambda: edit(fps="1/0"),
    ],
)
def test_an_altered_file_fails_and_only_force_replaces_it(damage):
    run(clip(), update=True)
    damage()
    before = on_disk()
    assert run(clip()).status == "failed"
    with pytest.raises(OutputError, match="--force"):
        run(clip(), update=True)
    assert on_disk() == before
    assert [run(clip(), update=True, force=True).status, run(clip()).status] == ["updated", "passed"]


@pytest.mark.parametrize("name", ["clip.0004.png", "clip.previews"])
def test_a_first_recording_spares_a_file_that_is_in_the_way(name):
    PATH.parent.mkdir()
    (PATH.parent / name).write_text("mine")
    with pytest.raises(OutputError, match=name):
        run(clip(), update=True)
    assert [content for _, content in on_disk().values()] == [b"mine"]


def test_update_keeps_a_retouched_picture_that_it_no_longer_needs():
    run(clip(), update=True)
    Path("golden/clip.0008.png").write_text("retouched")
    run(clip(), update=True, store=1)
    assert sorted(on_disk()) == ["clip.0004.png", "clip.0008.png", PATH.name, PREVIEWS.name]


def test_a_baseline_with_a_note_added_is_checked_but_not_replaced_or_pruned():
    run(clip(), update=True)
    edit(note="approved by the client")
    assert run(clip()).ok
    with pytest.raises(OutputError, match="--force"):
        run(clip(1), update=True)
    with pytest.raises(OutputError, match="--force"):
        suite.prune(PATH, PATH.parent)
    suite.prune(PATH, PATH.parent, force=True)
    assert on_disk() == {}


def test_an_update_that_was_killed_before_its_last_rename_needs_no_force():
    run(clip(), update=True)
    old = PATH.read_bytes()
    run(clip(3, 4), update=True)
    PATH.write_bytes(old)
    assert [run(clip(3, 4), update=update).status for update in (True, False)] == ["updated", "passed"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_baseline_survives_a_windows_editor(encoding):
    run(clip(), update=True)
    PATH.write_text(PATH.read_text(), encoding, newline="\r\n")
    assert run(clip()).ok


def test_a_failure_names_another_version_and_other_options():
    run(clip(), update=True)
    edit(render3d="0.0.1", options="--samples 1")
    assert run(clip()).messages == ()
    text = "\n".join(run(clip(1)).messages)
    assert f"render3d 0.0.1, and this is {__version__}" in text and "with --samples 1" in text


def test_a_newer_format_is_not_overwritten():
    run(clip(), update=True)
    edit(format=3)
    with pytest.raises(Render3dError, match="upgrade"):
        run(clip(1), update=True)


def test_a_baseline_is_not_taken_over_from_another_scene():
    for name in "ab":
        Path(name).touch()
    run(clip(), source=Path("a"), update=True)
    with pytest.raises(OutputError, match="is the baseline of"):
        run(clip(1), source=Path("b"), update=True)


@pytest.mark.parametrize(
    ("source", "folder", "name"),
    [
        ("/p/scenes/a.yaml", "/p/golden", "scenes/a.yaml"),
        ("/p/x/../scenes/a.yaml", "/p/tests/golden", "scenes/a.yaml"),
        ("/p/scenes/a.stl", "/p/scenes/golden", "a.stl"),
        ("/p/scenes/a.yaml", "/elsewhere/golden", "a.yaml"),
    ],
)
def test_a_name_depends_on_the_source_and_the_folder_alone(source, folder, name):
    assert suite.baseline_name(Path(source), Path(folder)) == name


@pytest.mark.parametrize(
    "sources", [("/p/a/x.yaml", "/p/b/x.yaml"), pytest.param(("/q/x.yaml", "/q/X.yaml"), marks=posix_only)]
)
def test_two_inputs_may_not_share_a_baseline(sources):
    with pytest.raises(Render3dError, match="would share"):
        suite.name_baselines(list(map(Path, sources)), Path("/q/golden"))


def test_only_a_baseline_whose_scene_is_gone_is_stale_and_pruning_spares_other_files():
    source = Path("clip")
    source.touch()
    run(clip(), source=source, update=True)
    Path("golden/theirs.golden.json").write_text('{"source": "gone"}')
    Path("golden/clip.0001.png").write_text("not recorded")
    Path("golden/clip.0004.png").write_text("replaced")
    assert suite.find_stale(PATH.parent, []) == []
    source.unlink()
    assert suite.find_stale(PATH.parent, []) == [PATH]
    suite.prune(PATH, PATH.parent)
    assert sorted(on_disk()) == ["clip.0001.png", "clip.0004.png", "theirs.golden.json"]
