"""STL, binary and ASCII. Its stored normals are often wrong, so they are worked out afresh."""

import numpy as np

from render3d.geometry.mesh import Mesh
from render3d.geometry.normals import with_smooth_normals
from render3d.geometry.welding import distinct, value_keys
from render3d.models.content import Content, Placement, Shape, default_surface
from render3d.models.files import ModelFiles
from render3d.models.limits import ModelFault, check_numbers

_RECORD = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])


def read(files: ModelFiles) -> Content:
    data = files.read()
    count = int.from_bytes(data[80:84], "little")
    if not count or len(data) < 84 + count * _RECORD.itemsize:
        raise ModelFault("not a whole binary STL file")
    corners = check_numbers(np.frombuffer(data, _RECORD, count, 84)["corners"].reshape(-1, 3), "a vertex")
    leaders, numbers = distinct(value_keys(corners))
    mesh = with_smooth_normals(Mesh(corners[leaders], numbers.reshape(-1, 3)))
    return Content("STL", [Placement(Shape(mesh, default_surface(False)))], up="z")
