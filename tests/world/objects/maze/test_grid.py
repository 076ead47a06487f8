import numpy as np
import pytest
from PIL import Image

import render3d
from render3d.errors import AssetError
from render3d.world.objects.maze import grid
from render3d.world.objects.maze.blocks import CEILING, FLOOR, WALLS, MazeBlocks
from render3d.world.objects.maze.visibility import VisibleCells
from render3d.world.objects.maze.walk import Walk, shortest_path


def test_rows_of_text():
    maze = grid.from_rows(["###", "S.#  ", "#e"])
    assert maze.walls.tolist() == [[True] * 3, [False, False, True], [True, False, False]]
    assert (maze.start, maze.end) == ((0, 1), (1, 2))
    assert maze.first_and_last_open() == ((0, 1), (2, 2))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["##", "#X"], "row 2, character 2: 'X'"),
        (["S#S"], "a second S"),
        ([" "], "empty"),
        (["#" * 3000], "limit"),
    ],
)
def test_bad_rows(rows, message):
    with pytest.raises(AssetError, match=message):
        grid.from_rows(rows)


def test_every_pixel_but_black_and_transparent_is_a_wall():
    pixels = np.array([[(0, 0, 0, 255), (0, 0, 1, 255), (255, 255, 255, 0)]], np.uint8)
    assert grid.from_picture(pixels).walls.tolist() == [[False, True, False]]


def test_a_map_saved_as_a_jpeg_keeps_its_walls(tmp_path):
    walls = grid.generate((5,), 21, 21).walls
    picture = Image.fromarray((walls[..., None] * (255, 150, 120)).astype(np.uint8))
    frames = []
    for name in ("map.png", "map.JPG"):
        picture.save(tmp_path / name)
        maze = {"type": "maze", "map": str(tmp_path / name)}
        frames.append(render3d.render_frame({"size": [64, 36], "loop": True, "objects": [maze]}))
    assert np.array_equal(*frames)


@pytest.mark.parametrize("size", [(3, 3), (3, 9), (12, 7), (41, 41)])
def test_a_generated_maze_is_a_tree(size):
    maze = grid.generate((5,), *size)
    free = ~maze.walls
    assert free.shape == size[::-1]
    assert (free[1:] & free[:-1]).sum() + (free[:, 1:] & free[:, :-1]).sum() == free.sum() - 1
    for row, column in np.argwhere(free)[::7].tolist():
        assert shortest_path(maze.walls, (1, 1), (column, row)) is not None


def test_the_shorter_way_round_and_no_way():
    walls = grid.from_rows([".....", ".###.", ".....", "#####", "....."]).walls
    assert shortest_path(walls, (1, 0), (1, 2)).tolist() == [[1, 0], [0, 0], [0, 1], [0, 2], [1, 2]]
    assert shortest_path(walls, (1, 0), (1, 0)).tolist() == [[1, 0]]
    assert shortest_path(walls, (0, 0), (0, 4)) is None


@pytest.mark.parametrize("seed", range(25))
def test_the_walk_is_smooth_and_keeps_clear_of_walls(seed):
    maze = grid.generate((seed,), 13, 11)
    walk = Walk(shortest_path(maze.walls, *maze.first_and_last_open()))
    places, headings = np.swapaxes([walk.pose(share) for share in np.linspace(0, 1, walk.length * 10)], 0, 1)
    assert places[[0, -1]] == pytest.approx(np.array([[1.5, 1.5], [11.5, 9.5]]))
    gaps = np.maximum(np.abs(places[:, None] - (np.argwhere(maze.walls)[:, ::-1] + 0.5)) - 0.5, 0)
    assert np.linalg.norm(gaps, axis=2).min() > 1 / 3
    assert np.abs(np.diff(np.unwrap(np.arctan2(*headings.T)))).max() < np.radians(9)


@pytest.mark.parametrize("seed", range(6))
def test_sight_bounds_hold_every_ray(seed):
    walls = np.random.default_rng(seed).random((31, 41)) < 0.35
    walls[15, 20] = False
    low, high = VisibleCells(walls).bounds((20, 15))
    bordered = np.pad(walls, 60, constant_values=True)
    for angle in np.linspace(0, 2 * np.pi, 200):
        ray = np.floor((20.31, 15.73) + np.arange(0, 50, 0.002)[:, None] * (np.cos(angle), np.sin(angle)))
        cells = ray.astype(int)
        last = cells[np.argmax(bordered[cells[:, 1] + 60, cells[:, 0] + 60]) - 1]
        assert (low <= last).all()
        assert (last <= high).all()


def test_sight_ends_with_the_corridor():
    walls = grid.from_rows(["#######", "#...#.#", "###.#.#", "#...#.#", "#######"]).walls
    assert VisibleCells(walls).bounds((1, 1)) == ((1, 1), (3, 3))


def triangles(blocks, surface, low=(0, 0), high=(999, 999)):
    found = []
    for chunk, parts in blocks.within(low, high):
        meshes = chunk.meshes
        for part in parts[chunk.surface[parts] == surface]:
            faces = meshes.faces[meshes.face_starts[part] : meshes.face_starts[part + 1]]
            found.append(meshes.positions.T[faces + meshes.vertex_starts[part]])
    return np.concatenate(found)


def test_faces_look_into_open_cells_and_none_lies_between_walls():
    walls = grid.generate((1,), 101, 21).walls
    blocks, bordered = MazeBlocks(walls, None, ceiling=True), np.pad(walls, 1)
    corners = triangles(blocks, WALLS)
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    sides = normals[:, 1] == 0
    assert sides.sum() == 2 * (np.diff(bordered, axis=0).sum() + np.diff(bordered, axis=1).sum())
    assert (normals[~sides, 1] == 1).sum() == 2 * walls.sum()
    x, _, z = np.floor(corners.mean(axis=1) + normals / 2)[sides].astype(int).T
    assert not bordered[z + 1, x + 1].any()
    for surface, upward in ((FLOOR, 1), (CEILING, -1)):
        a, b, c = np.swapaxes(triangles(blocks, surface), 0, 1)
        assert np.cross(b - a, c - a)[:, 1].tolist() == [upward] * 2 * (~walls).sum()


def test_only_blocks_near_the_rectangle_are_picked():
    blocks = MazeBlocks(np.zeros((900, 900), bool), None, ceiling=False)
    corners = triangles(blocks, FLOOR, (90, 500), (100, 503)).reshape(-1, 3)
    assert (corners.min(axis=0).tolist(), corners.max(axis=0).tolist()) == ([88, 0, 496], [104, 0, 504])
