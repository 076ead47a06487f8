import numpy as np
import pytest

from render3d.world.rates import whole_turn_factor


def test_spins_round_to_whole_turns_and_never_stop():
    degrees = np.array([0.0, 20, 400, 560, -700])
    assert degrees * whole_turn_factor(degrees) == pytest.approx([0, 360, 360, 720, -720])
