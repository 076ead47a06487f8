import math

import numpy as np
import pytest

from render3d.world.objects.confetti.flight import Flight, Launch


def test_a_plain_piece_peaks_at_the_height_and_then_falls_at_terminal_speed():
    flight = Flight.of((0,), 1, Launch(height=5, rise=2, spread=0, variation=0, fall=(1.5, 1.5)))
    assert flight.positions(2).ravel() == pytest.approx([0, 5, 0])
    assert flight.positions(1)[1] == pytest.approx(3.75)
    # Gravity is 2.5, so it reaches 1.5 a second 0.6 s and 0.45 units past the peak.
    assert flight.positions(4.6)[1] == pytest.approx(5 - 0.45 - 3)
    assert flight.descent() == pytest.approx((2.6, 4.55, 1.5))


def test_sideways_velocity_swings_as_a_cosine():
    launch = Launch(4, 1, direction=(3, 4, 0), spread=0, variation=0, fall=(1.6, 1.6), flutter=(5, 5))
    flight = Flight.of((0,), 1, launch)
    # Launched at (4.8, 6.4) under a gravity of 8, it falls at 1.6 after one second.
    for since in (0.1, 0.7, 2.0):
        speed = (flight.positions(1 + since + 1e-6) - flight.positions(1 + since - 1e-6))[0] / 2e-6
        assert speed == pytest.approx(4.8 * math.cos(5 * since), abs=1e-5)


def test_default_ranges():
    flight = Flight.of((1,), 5000, Launch(height=10, rise=2))
    speed = np.linalg.norm(flight.velocity, axis=0)
    tilt = np.degrees(np.arccos(flight.velocity[1] / speed))
    for values, low, high in (
        (speed, 9.5, 10.5),
        (tilt, 0, 15),
        (flight.fall, 2.5, 3.3),
        (flight.flutter, 0, 12),
        (np.abs(flight.rotations(1) - flight.rotations(0)), 70, 140),
    ):
        assert low <= values.min() < low + (high - low) / 20
        assert high >= values.max() > high - (high - low) / 20


def test_wind_carries_pieces_and_can_hold_them_up():
    calm, windy = (Flight.of((0,), 5, Launch(4, 1, wind=wind)) for wind in ((0, 0, 0), (2, 3, 0)))
    assert (windy.positions(1.5) - calm.positions(1.5))[:, 0] == pytest.approx([3, 4.5, 0])
    assert windy.descent()[2] < 0
