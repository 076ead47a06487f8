from itertools import islice

import pytest

from tools.fuzz import TARGETS, trials


@pytest.mark.parametrize("name", TARGETS)
def test_the_samples_load_and_damaged_copies_do_no_harm(name, tmp_path):
    assert not list(filter(None, islice(trials(name, tmp_path), 40)))
