"""New placements for named objects, given after loading."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from render3d.errors import Render3dError
from render3d.limits import MAX_MAGNITUDE
from render3d.numeric.arrays import Floats
from render3d.scene.hints import quoted, suggestion
from render3d.scene.schema.matrices import affine
from render3d.world.graph.hierarchy import Hierarchy


def checked_poses(poses: Mapping[str, Any], hierarchies: Sequence[Hierarchy]) -> dict[str, Floats]:
    """A (3, 4) transform for each name, which one of the hierarchies must have."""
    if not isinstance(poses, Mapping):
        raise Render3dError(
            f"poses is a dict from objects' names to 4x4 matrices, not {type(poses).__name__}"
        )
    checked = {}
    for name, value in poses.items():
        if not any(name in each.named_rows for each in hierarchies):
            known = [other for each in hierarchies for other in each.named_rows]
            hint = suggestion(str(name), known, 'give the object a "name" in the scene')
            raise Render3dError(f"poses: no object is named {quoted(str(name))}; {hint}")
        try:
            checked[name] = _transform(value)
        except ValueError as error:
            raise Render3dError(f"poses[{quoted(name)}]: {error}") from None
    return checked


def _transform(value: Any) -> Floats:
    try:
        matrix = np.array(value, np.float64)
    except (TypeError, ValueError):
        raise ValueError("expected a 4x4 matrix of numbers") from None
    if matrix.shape != (4, 4):
        raise ValueError(f"expected a 4x4 matrix, not one of shape {matrix.shape}")
    if not np.abs(matrix).max() <= MAX_MAGNITUDE:
        raise ValueError(f"expected finite numbers within ±{MAX_MAGNITUDE:g}")
    affine(matrix.tolist())
    return matrix[:3]
