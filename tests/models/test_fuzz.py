from itertools import islice

import pytest

from tests.running import posix_only
from tools.fuzz import trials
from tools.fuzz_targets import LIBRARY_FORMATS, TARGETS


@posix_only  # the fuzzer's timer
@pytest.mark.parametrize("name", TARGETS)
def test_the_samples_load_and_damaged_copies_do_no_harm(name, tmp_path):
    cases = 1 if name in LIBRARY_FORMATS else 20
    assert not list(filter(None, islice(trials(name, tmp_path), cases)))
