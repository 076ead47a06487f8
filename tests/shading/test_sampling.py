"""Samples are stratified, and directions come as often as their densities say."""

import numpy as np
import pytest

from render3d.jit.lanes import reversed_bits
from render3d.shading import sampling
from render3d.shading.microfacet import mirrored, visible_normal_density

SEEDS = (0, 1, -7, 2**31 - 1)
BINS = 8  # of the height and of the azimuth, so that each has the same solid angle


def pairs(count, seed=5, first=0):
    index = np.arange(first, first + count, dtype=np.int32).reshape(-1, 8)
    drawn = [sampling.sample_pair(lanes, np.full(8, seed, np.int32)) for lanes in index]
    return np.concatenate(drawn, axis=1).astype(float)


def grid(side):
    return np.reshape(np.meshgrid(*[(np.arange(side) + 0.5) / side] * 2), (2, -1))


def binned(direction, weights=None):
    x, y, z = direction
    return np.histogram2d(z, np.arctan2(y, x), BINS, [(-1, 1), (-np.pi, np.pi)], weights=weights)[0] / len(z)


def whole_sphere():
    height, turn = grid(640) * 2 - 1
    radius = np.sqrt(1 - height**2)
    return radius * np.cos(np.pi * turn), radius * np.sin(np.pi * turn), height


def test_reversed_bits_reads_the_digits_backward():
    numbers = np.random.default_rng(0).integers(0, 2**32, 8, np.uint32)
    wanted = [int(f"{each:032b}"[::-1], 2) for each in numbers]
    assert reversed_bits(numbers.view(np.int32)).view(np.uint32).tolist() == wanted


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("bits", "run"), [(3, 0), (4, 5), (8, 0), (8, 1000)])
def test_an_aligned_run_has_one_sample_in_each_cell_of_any_shape(seed, bits, run):
    x, y = pairs(2**bits, seed, run << bits)
    for across in range(bits + 1):
        cells = (x * 2**across).astype(int) << bits - across | (y * 2 ** (bits - across)).astype(int)
        assert sorted(cells) == list(range(2**bits))


def test_neighbouring_seeds_are_not_correlated():
    correlations = np.corrcoef(np.concatenate([pairs(1024, seed) for seed in range(8)]))
    assert np.abs(correlations[np.triu_indices(16, 1)]).mean() < 0.05


def test_one_index_is_even_over_the_seeds():
    seeds = np.arange(2048, dtype=np.int32).reshape(-1, 8)
    x, y = np.concatenate([sampling.sample_pair(np.zeros(8, np.int32), each) for each in seeds], axis=1)
    counts = np.histogram2d(x, y, 4, [(0, 1), (0, 1)])[0]
    assert ((counts - 128) ** 2 / 128).sum() < 38  # chi-square, with 15 degrees of freedom, at 0.1%


def test_cosine_directions_go_as_the_cosine():
    drawn, sphere = sampling.cosine_direction(sampling.in_disc(grid(320))), whole_sphere()
    np.testing.assert_allclose(np.linalg.norm(drawn, axis=0), 1, atol=1e-5)
    np.testing.assert_allclose(binned(drawn), binned(sphere, 4 * np.maximum(sphere[2], 0)), atol=3e-4)


@pytest.mark.parametrize("tilt", [0, 50, 85])
@pytest.mark.parametrize(("along", "across"), [(0.2, 0.2), (1, 1), (0.7, 0.15)])
def test_visible_normals_match_their_density(tilt, along, across):
    eye = np.sin(np.radians(tilt)) * 0.8, np.sin(np.radians(tilt)) * 0.6, np.cos(np.radians(tilt))
    drawn = mirrored(eye, sampling.visible_normal(eye, along, across, sampling.in_disc(grid(320))))
    sphere = whole_sphere()
    halfway = np.array(sphere) + np.array(eye)[:, None]
    halfway /= np.linalg.norm(halfway, axis=0)
    density = visible_normal_density(halfway, eye, along, across) * (halfway[2] > 0) / np.pi
    wanted = binned(sphere, 4 * np.pi * density)
    assert wanted.sum() == pytest.approx(1, abs=0.01)
    np.testing.assert_allclose(binned(drawn), wanted, atol=1.5e-3)


def test_any_normal_has_a_right_handed_orthonormal_basis():
    normals = np.concatenate([np.random.default_rng(0).normal(size=(50, 3)), np.eye(3), -np.eye(3)])
    normal = tuple(normals.T / np.linalg.norm(normals, axis=1))
    axes = np.moveaxis(sampling.basis_of(normal, sampling.any_tangent(normal)), 2, 0)
    np.testing.assert_allclose(axes @ axes.transpose(0, 2, 1) - np.eye(3), 0, atol=1e-6)
    np.testing.assert_allclose(np.linalg.det(axes), 1, atol=1e-6)


def test_the_weights_of_two_strategies_add_up_to_one():
    first, second = 10 ** np.random.default_rng(0).uniform(-12, 12, (2, 200))
    np.testing.assert_allclose(
        sampling.power_heuristic(first, second) + sampling.power_heuristic(second, first), 1
    )
    assert sampling.power_heuristic(1.0, 2.0) == pytest.approx(0.2)
