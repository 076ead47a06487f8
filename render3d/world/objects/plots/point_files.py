"""The files that `points` reads: point clouds, and tables with a row for each point."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from render3d.errors import AssetError, Render3dError
from render3d.limits import MAX_MAGNITUDE, MAX_POINT_ROWS
from render3d.models.content import default_surface
from render3d.models.posing.batches import as_primitives
from render3d.models.reading import MODEL_SUFFIXES
from render3d.numeric.arrays import Floats
from render3d.primitives import Discs
from render3d.scene.hints import listed, quoted, suggestion
from render3d.scene.reading.tables import read_table
from render3d.scene.schema.objects.plots import AXES, TABLE_SUFFIXES, PointsNode
from render3d.scene.table import Table
from render3d.world.context import Context


class Cloud(NamedTuple):
    """What a file says of its points, with a row for each component."""

    positions: Floats  # (3, points)
    colors: Floats | None = None  # (4, points), sRGB and straight alpha
    values: Floats | None = None  # (1, points)


def read_cloud(context: Context, node: PointsNode, path: Path) -> Cloud | None:
    """If the file cannot be used, notes a problem."""
    try:
        if node.has_table:
            context.assets.record(path)
            return _from_table(node, path)
        if path.suffix.lower() not in MODEL_SUFFIXES:
            kinds = listed([*TABLE_SUFFIXES, ".ply", ".obj", ".gltf", ".glb"])
            raise AssetError(f"{path}: points are read from a {kinds} file")
        return _from_model(context, path)
    except (Render3dError, ValueError) as error:
        context.problem(node, "file", str(error))
        return None


def _from_model(context: Context, path: Path) -> Cloud:
    batches = [
        each for each in context.assets.model(path, context.options.strict).instances() if len(each.part)
    ]
    if not batches or any(each.meshes.faces.shape[1] > 1 for each in batches):
        raise AssetError(f"{path}: it is not a plain point cloud; draw it with type: model")
    dots = [each for each in map(as_primitives, batches) if isinstance(each, Discs)]
    plain = all(
        each.meshes.colors is None and (each.color == default_surface(False).color).all() for each in batches
    )
    colors = None if plain else np.hstack([each.color.T for each in dots])
    return Cloud(np.hstack([each.center.T for each in dots]), colors)


def _from_table(node: PointsNode, path: Path) -> Cloud:
    axes = node.columns or AXES
    names = [*axes, *(each for each in (node.colors, node.values) if isinstance(each, str))]
    rows = read_table(path, names, MAX_POINT_ROWS)
    table = Table(rows, path, rows.lines)
    advice = "the first row must name the columns, and `columns` says which are x, y and z"
    columns = [_column(table, name, advice) for name in axes]
    if isinstance(node.values, str) and (node.values not in AXES or table.column_like(node.values)):
        columns.append(_column(table, node.values))
    numbers, colors = _numbers(table, columns), None
    if isinstance(node.colors, str):
        items = table.items(column := _column(table, node.colors))
        if not items.is_color:
            raise ValueError(f"{table.place(0, [column])}: expected a colour; give numbers as `values`")
        colors = np.array([each.values for each in items.components])
    positions = np.pad(numbers[: len(axes)], ((0, 3 - len(axes)), (0, 0)))
    return Cloud(positions, colors, numbers[-1:] if len(numbers) > len(axes) else None)


def _column(table: Table, name: str, advice: str = "") -> str:
    if column := name if name in table.columns else table.column_like(name):
        return column
    hint = suggestion(name, list(table.columns))
    raise ValueError(f"the table has no column {quoted(name)}; {hint}" + (advice and f" ({advice})"))


def _numbers(table: Table, columns: list[str]) -> Floats:
    """Plain numbers are converted all at once. The table reads any others, or says which cell is wrong."""
    with suppress(KeyError, OverflowError, TypeError, ValueError):
        numbers = np.array([[row[column] for row in table.rows] for column in columns], np.float64)
        if numbers.ndim == 2 and (np.abs(numbers) <= MAX_MAGNITUDE).all():
            return numbers
    for column in columns:
        if len(table.items(column).components) > 1:
            raise ValueError(f"{table.place(0, [column])}: expected a number")
    return np.array([table.items(column).components[0].values for column in columns])
