import numpy as np
import pytest

from render3d.world.objects.particles import swarm


def test_volumes_are_filled_evenly():
    box, sphere, shell = (swarm.scatter((0,), 20000, volume) for volume in ("box", "sphere", "shell"))
    assert np.abs(box).max() <= 0.5
    assert np.mean(np.abs(box).max(axis=0) < 0.25) == pytest.approx(1 / 8, abs=0.01)
    radii = np.linalg.norm(sphere, axis=0)
    assert radii.max() <= 0.5
    assert np.mean(radii < 0.25) == pytest.approx(1 / 8, abs=0.01)
    assert np.linalg.norm(shell, axis=0) == pytest.approx(0.5)
    assert np.abs(shell.mean(axis=1)).max() < 0.01


def test_more_particles_leave_the_first_in_place():
    assert np.array_equal(swarm.scatter((3,), 10, "sphere"), swarm.scatter((3,), 50, "sphere")[:, :10])


def test_a_quarter_turn_takes_x_to_minus_z():
    assert swarm.circled(np.array([[2.0], [5.0], [0.0]]), np.array([90.0])).ravel().tolist() == [0, 5, -2]


def test_a_recycled_particle_is_unseen_as_it_wraps():
    age, opacity = swarm.recycled(np.array([0.75, 0.25]), 0.25)
    assert age.tolist() == [-0.5, 0]
    assert opacity.tolist() == [0, 1]


def test_fade_is_distance_over_depth():
    assert swarm.distance_fade(np.array([-1.0, 100, 300, 600]), 300).tolist() == [1, 1, 1, 0.5]
