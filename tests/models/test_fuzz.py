from itertools import islice

import pytest

from tools.fuzz import TARGETS, trials


@pytest.mark.parametrize("name", TARGETS)
def test_the_samples_load_and_damaged_copies_do_no_harm(name, tmp_path):
    for files in TARGETS[name].samples():
        for file, data in files.items():
            (tmp_path / file).write_bytes(data)
        TARGETS[name].check(tmp_path / next(iter(files)))
    assert not list(filter(None, islice(trials(name, tmp_path), 200)))
