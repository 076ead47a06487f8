import wave

import numpy as np
import pytest

from render3d.sound.decoding import read_sound


@pytest.mark.parametrize(
    "sides", ["B", "LR", "LRB", "LRBB", "LRB-LR", "LRB-LRLR", "LRBBBBBBB", "LR" + 14 * "B"]
)
def test_every_channel_but_the_subwoofers_is_heard_on_its_side(tmp_path, sides):
    path, count = tmp_path / "a.wav", len(sides)
    with wave.open(str(path), "wb") as file:  # sample n has only channel n
        file.setparams((count, 2, 48_000, 0, "NONE", ""))
        file.writeframes((16384 * np.eye(count)).astype("<i2").tobytes())
    heard = np.concatenate(list(read_sound(path, 0, count))) > 0
    assert heard.tolist() == [[side in "LB", side in "RB"] for side in sides]
