from itertools import islice

import pytest

from tests.running import posix_only
from tools.fuzz import TARGETS, trials


@posix_only  # the fuzzer's timer
@pytest.mark.parametrize("name", TARGETS)
def test_the_samples_load_and_damaged_copies_do_no_harm(name, tmp_path):
    assert not list(filter(None, islice(trials(name, tmp_path), 40)))
