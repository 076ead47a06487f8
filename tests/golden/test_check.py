import hashlib
import json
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

PATH = Path("golden/clip.golden.json")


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
    assert sorted(on_disk()) == ["clip.0000.png", "clip.0004.png", "clip.0008.png", "clip.golden.json"]
    document = json.loads(PATH.read_text())
    assert (document["format"], document["render3d"], document["size"]) == (1, __version__, [6, 4])
    assert document["hashes"]["7"] == hashlib.sha256(bytes([7, 50, 60, 255] * 24)).hexdigest()[:32]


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


def test_under_a_tolerance_a_changed_frame_with_no_picture_is_unchecked():
    run(clip(), update=True)
    outcome = run(clip(3, 4), tolerance=Tolerance(1))
    assert (outcome.frames_that_are("unchecked"), outcome.frames_that_are("tolerated")) == ([3], [4])
    assert outcome.ok and "frame 3 unchecked" in outcome.messages[0]
    run(clip(), update=True, store="all")
    assert run(clip(3, 4), tolerance=Tolerance(1)).messages == ()


def test_update_rewrites_only_what_differs():
    run(clip(), update=True)
    edit(render3d="0.0.1")
    before = on_disk()
    assert (run(clip(), update=True).status, on_disk()) == ("passed", before)
    assert run(clip(3, 4), update=True).status == "updated"
    assert {name for name, file in on_disk().items() if file != before[name]} == {"clip.0004.png", PATH.name}
    assert run(clip(3, 4)).status == "passed"


def test_update_keeps_the_choice_of_store_and_drops_old_pictures():
    run(clip(), update=True, store="all")
    run(clip(count=5), update=True)
    assert len(on_disk()) == 6
    run(clip(count=5), update=True, store=1)
    assert sorted(on_disk()) == ["clip.0002.png", PATH.name]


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


@pytest.mark.parametrize(
    "damage",
    [
        lambda: Path("golden/clip.0004.png").unlink(),
        lambda: Image.new("RGB", (6, 4)).save("golden/clip.0004.png"),
        lambda: PATH.write_text("<<<<<<< HEAD\n" + PATH.read_text()),
        lambda: PATH.write_text("[]"),
        lambda: edit(hashes={}),
        lambda: edit(pictures=["../x"]),
        lambda: edit(fps="1/0"),
    ],
)
def test_damage_fails_and_update_repairs_it(damage):
    run(clip(), update=True)
    damage()
    assert [run(clip(), update=update).status for update in (False, True, False)] == [
        "failed",
        "updated",
        "passed",
    ]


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
    edit(format=2)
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


@pytest.mark.parametrize("sources", [("/p/a/x.yaml", "/p/b/x.yaml"), ("/q/x.yaml", "/q/X.yaml")])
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
