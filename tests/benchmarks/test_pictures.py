import numpy as np
import pytest

from benchmarks.pictures import same_outlines, same_picture
from benchmarks.results import Check, Record, Result

BACKGROUND = (20, 22, 26)


def square(left=100, color=(200, 120, 60), size=(720, 1280)):
    """A small subject, so that a check diluted by the background would pass anything."""
    picture = np.full((*size, 4), (*BACKGROUND, 255), np.uint8)
    picture[100:140, left : left + 40, :3] = color
    return picture


def test_rounding_is_the_same_picture():
    assert same_picture(square(), square(color=(201, 119, 60)), BACKGROUND).passed


@pytest.mark.parametrize(
    "other",
    [square(left=101), square(color=(205, 125, 65)), square(color=BACKGROUND), square(size=(360, 640))],
    ids=["moved a pixel", "brighter", "blank", "smaller"],
)
def test_a_different_picture_is_rejected(other):
    assert not same_picture(square(), other, BACKGROUND).passed


def test_two_blank_pictures_prove_nothing():
    blank = square(color=BACKGROUND)
    assert not same_picture(blank, blank, BACKGROUND).passed
    assert not same_outlines([(blank, blank)]).passed


def test_outlines_ignore_lighting_but_not_framing():
    relit, moved = (square(), square(color=(90, 90, 90))), (square(), square(left=110))
    assert same_outlines([relit]).passed
    assert same_outlines([relit, moved]) == Check(False, "silhouettes overlap 60.0%")  # 30 of 50 columns


def test_different_pictures_give_no_ratio(tmp_path):
    same = Result("a", "a", target=2, ours=[1, 2, 9], theirs=[5], check=Check(True, ""))
    different = Result("b", "b", target=2, ours=[1], theirs=[5], check=Check(False, ""))
    Record(results={"a": same, "b": different}).write(tmp_path / "run.json")
    found = [(row.value, row.verdict) for row in Record.read(tmp_path / "run.json").results.values()]
    assert found == [(2.5, "met"), (None, "DIFFERENT")]
