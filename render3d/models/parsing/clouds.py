"""Point clouds."""

import numpy as np

from render3d.errors import log
from render3d.models.checks import check_numbers
from render3d.models.content import Placement, default_surface
from render3d.models.files import ModelFiles
from render3d.models.parsing.assembly import Attribute, assemble
from render3d.numeric.arrays import Floats


def point_cloud(positions: Floats, colors: Floats | None, files: ModelFiles) -> list[Placement]:
    # Depth cameras write NaN or infinity where they saw nothing, so it is no fault.
    seen = np.flatnonzero(np.isfinite(positions).all(axis=1))
    if unseen := len(positions) - len(seen):
        log.info("%s: points with no finite position are left out: %s", files.path, f"{unseen:,}")
    check_numbers(positions[seen], "a vertex")
    attributes = {} if colors is None else {"colors": Attribute(colors)}
    return assemble(positions, seen[:, None], attributes, [default_surface(bool(attributes))])
