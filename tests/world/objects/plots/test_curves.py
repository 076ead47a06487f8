from collections import Counter

import numpy as np
import pytest
from pytest import approx

from tests.world.helpers import placed, problems_of, scene_of, snapshot_of, vertices, vertices_of

ZIGZAG = [[0, 0, 0], [0, 2, 0], [2, 2, 0], [2, 2, 0], [0.5, 0, 1], [3, 0, 1], [2.5, 0, 1]]
CORNER = [[0, 0, 0], [3, 0, 0], [3, 1, 0]]
KNOT = {"expr": "[sin(360 * u) + 2 * sin(720 * u), cos(360 * u) - 2 * cos(720 * u), -sin(1080 * u)]"}


def tube_of(points, **keys):
    return snapshot_of({"type": "tube", "points": points, "radius": 0.1, **keys}).primitives[0].meshes


def distances(points, path):
    """(points, segments)."""
    start, step = np.array(path[:-1], float), np.diff(path, axis=0)
    offset = points[:, None] - start
    share = ((offset * step).sum(axis=2) / np.maximum((step * step).sum(axis=1), 1e-30)).clip(0, 1)
    return np.linalg.norm(offset - share[..., None] * step, axis=2)


def volume(meshes):
    return np.linalg.det(meshes.positions.T[meshes.faces]).sum() / 6


def test_a_tube_is_equally_thick_through_bends_repeats_and_a_reversal():
    meshes = tube_of(ZIGZAG)
    nearest = distances(meshes.positions.T, ZIGZAG).min(axis=1)
    assert nearest.max() == approx(0.1) and meshes.positions[0].max() == approx(3.1)
    unhidden = tube_of([*ZIGZAG[:3], *ZIGZAG[4:6]]).positions.T
    assert distances(unhidden, ZIGZAG).min(axis=1) == approx(0.1)
    assert np.linalg.norm(meshes.normals, axis=0) == approx(1, abs=1e-6)


@pytest.mark.parametrize(
    ("points", "keys"),
    [
        (ZIGZAG, {}),
        (ZIGZAG, {"reveal": 0.4}),
        ([[0, 0, 0], [0, 1, 0], [1, 1, -0.6], [1, 0, 0.5]], {"closed": True}),
        (KNOT, {"closed": True, "samples": 100}),
    ],
)
def test_a_tube_is_closed(points, keys):
    meshes = tube_of(points, **keys)
    places = np.unique((meshes.positions.T + 0.123456789).round(6), axis=0, return_inverse=True)[1].ravel()
    edges = Counter((face[n], face[n - 1]) for face in places[meshes.faces].tolist() for n in range(3))
    assert all(count == edges[b, a] for (a, b), count in edges.items())


def test_volumes_are_those_of_a_capsule_and_a_torus():
    assert volume(tube_of([[0, 0, 0], [1, 2, 2]], segments=96)) == approx(
        np.pi * (0.03 + 0.004 / 3), rel=2e-3
    )
    ring = tube_of({"expr": "[cos(360 * u), 0, sin(360 * u)]"}, closed=True, segments=96, samples=200)
    assert volume(ring) == approx(2 * np.pi**2 * 0.01, rel=2e-3)


def test_a_helix_does_not_twist():
    helix = tube_of({"expr": "[cos(720 * u), 3 * u, sin(720 * u)]"}, segments=8, samples=200)
    normals = helix.normals.T.reshape(-1, 9, 3)[3:-3]
    assert (
        np.abs((np.diff(normals[:, 0], axis=0) * (normals[1:, 2] + normals[:-1, 2])).sum(axis=1)).max() < 1e-4
    )


@pytest.mark.parametrize(("reveal", "tip"), [(0.5, [2, 0, 0]), (0.75, [3, 0, 0]), (0.875, [3, 0.5, 0])])
def test_reveal_is_a_share_of_the_length(reveal, tip):
    drawn = [*CORNER[: 1 + (reveal > 0.75)], tip]
    points = tube_of(CORNER, reveal=reveal).positions.T
    assert distances(points, drawn).min(axis=1) == approx(0.1)
    assert np.linalg.norm(points[-1] - tip) == approx(0.1)
    other = {"type": "lines", "points": ZIGZAG}
    (lines,) = snapshot_of(other, {"type": "lines", "points": CORNER, "reveal": reveal}).primitives
    assert lines.end[:6].tolist() == ZIGZAG[1:] and lines.end[-1] == approx(tip)
    assert np.linalg.norm(lines.end - lines.start, axis=1)[6:].sum() == approx(4 * reveal)


@pytest.mark.parametrize("kind", ["tube", "lines"])
def test_reveal_starts_from_nothing_and_leaves_the_camera_alone(kind):
    curve = {"type": kind, "points": CORNER, "closed": True}
    whole = snapshot_of(curve, duration=1).camera
    scene = scene_of(curve | {"reveal": {"from": 0, "to": 0.5}}, duration=1)
    assert not scene.snapshot(0).primitives and scene.snapshot(0.5).primitives
    for time in (0, 0.5):
        assert scene.snapshot(time).camera.position == approx(whole.position)


def test_copies_have_their_own_curves():
    curve = {"points": {"expr": "[u * (i + 1), t, 0]"}, "samples": 3}
    group = {"type": "group", "count": 2, "children": [{"type": "tube", **curve}, {"type": "lines", **curve}]}
    snapshot = snapshot_of(group, duration=1, frame=15)
    assert [vertices_of(*pair)[:, 0].max() for pair in placed(snapshot)] == approx([1.05, 2.05])
    assert snapshot.primitives[1].end.tolist() == [[0.5, 0.5, 0], [1, 0.5, 0], [1, 0.5, 0], [2, 0.5, 0]]


def test_a_tube_of_no_length_is_a_ball():
    points = vertices(snapshot_of({"type": "tube", "points": [[1, 1, 1]] * 3, "closed": False}))
    assert np.linalg.norm(points - 1, axis=1) == approx(0.05)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"points": {"expr": "[u, v, 0]"}}, "has no v"),
        ({"points": {"expr": "[t, 0, 0]"}}, "reads u"),
        ({"points": {"expr": "[log(u), 0, 0]"}}, "no finite number at u = 0;"),
        ({"points": {"from": [0, 0, 0], "to": [1, 1, 1]}}, "a list of points"),
        ({"points": CORNER, "samples": 9}, "samples"),
    ],
)
@pytest.mark.parametrize("kind", ["tube", "lines"])
def test_mistakes_are_named(kind, keys, words):
    (problem,) = problems_of({"type": kind, **keys})
    assert words in problem
