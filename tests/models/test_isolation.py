import os
import sys
import time
from pathlib import Path

import pytest

from render3d.models.checks import ModelError
from render3d.models.isolation import isolated


def test_what_a_library_prints_is_dropped(capfd):
    assert isolated("X", 0, os.write, 1, b"noise") == 5
    assert capfd.readouterr() == ("", "")


def test_a_library_works_in_a_folder_that_is_then_removed():
    assert not Path(isolated("X", 0, os.getcwd)).exists()


def test_a_crash_is_an_error():
    with pytest.raises(ModelError, match="the reader of X crashed"):
        isolated("X", 0, os.abort)


def test_a_hang_is_an_error(monkeypatch):
    monkeypatch.setattr("render3d.models.isolation.MAX_LIBRARY_SECONDS", 0.2)
    with pytest.raises(ModelError, match=r"more than the limit of 0\.2 seconds"):
        isolated("X", 0, time.sleep, 60)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_memory_is_limited():
    with pytest.raises(ModelError, match="needs more memory"):
        isolated("X", 0, bytes, 3 * 2**30)
