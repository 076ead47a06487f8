"""The grid, start and end that a maze node asks for, with each fault noted at its key."""

from dataclasses import replace

from render3d.errors import AssetError
from render3d.image.reading import claimed_pixels
from render3d.limits import MAX_MAZE_FILE_BYTES, MAX_MAZE_SIDE
from render3d.scene.schema.objects.effects import MazeNode
from render3d.textfiles import UnreadableText, read_text
from render3d.world.context import Context
from render3d.world.objects.maze import grid
from render3d.world.objects.maze.grid import Cell, MazeMap

DEFAULT_SIZE = (11, 11)
TEXT_SUFFIXES = (".txt", ".text", ".map", ".maze")


def read_plan(node: MazeNode, context: Context) -> MazeMap | None:
    """A node's map, or None after noting a problem. Its start and end are None only if no cell is open."""
    try:
        plan = _grid(node, context)
    except (AssetError, UnreadableText) as error:
        context.problem(node, "generate" if node.map is None else "map", str(error))
        return None
    if node.pixel_colors and plan.pixels is None:
        context.problem(node, "pixel_colors", "needs a map that is an image")
    for key, cell in (("start", node.start), ("end", node.end)):
        if cell is not None and (fault := _fault(plan, cell)):
            context.problem(node, key, fault)
            return None
    first, last = plan.first_and_last_open() or (None, None)
    pixels = plan.pixels if node.pixel_colors else None
    return MazeMap(plan.walls, pixels, node.start or plan.start or first, node.end or plan.end or last)


def cells_to_generate(node: MazeNode) -> int:
    """How many cells a node generates: 0 for a map, and for a size that `read_plan` refuses."""
    columns, rows = node.generate or (0, 0)
    return columns * rows if max(columns, rows) <= MAX_MAZE_SIDE else 0


def _grid(node: MazeNode, context: Context) -> MazeMap:
    if node.map is None:
        # The seed alone decides it, so that moving the start or the whole maze leaves its walls alone.
        return grid.generate((context.root.seed, "maze"), *(node.generate or DEFAULT_SIZE))
    if isinstance(node.map, tuple):
        return grid.from_rows(node.map)
    if node.map.suffix.lower() not in TEXT_SUFFIXES:
        if claimed_pixels(node.map) > MAX_MAZE_SIDE**2:  # before it is decoded
            raise AssetError(f"the map passes the limit of {MAX_MAZE_SIDE} cells a side")
        # A profile may turn a very dark wall black, so the stored values decide where the walls are.
        read = grid.from_jpeg if node.map.suffix.lower() in (".jpg", ".jpeg") else grid.from_picture
        plan = read(context.assets.texture(node.map, stored=True).pixels)
        return replace(plan, pixels=context.assets.texture(node.map).pixels) if node.pixel_colors else plan
    context.assets.record(node.map)
    rows = read_text(node.map, "map", MAX_MAZE_FILE_BYTES).splitlines()
    return grid.from_rows(list(filter(str.strip, rows)))


def _fault(plan: MazeMap, cell: Cell) -> str | None:
    (column, row), (rows, columns) = cell, plan.walls.shape
    if column >= columns or row >= rows:
        return f"[{column}, {row}] is outside the map; its {columns} columns and {rows} rows count from 0"
    return f"[{column}, {row}] is a wall; choose an open cell" if plan.walls[row, column] else None
