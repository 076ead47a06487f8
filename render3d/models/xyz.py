"""XYZ point clouds: a table with a point in each row, which numpy reads."""

import io
import re

import numpy as np

from render3d.limits import MAX_MODEL_ELEMENTS
from render3d.models.checks import ModelError, check_count
from render3d.models.content import Content
from render3d.models.files import ModelFiles
from render3d.models.parsing.assembly import linear_colors
from render3d.models.parsing.clouds import point_cloud
from render3d.models.parsing.text import utf8_text
from render3d.numeric.arrays import Floats

# Blank lines, comments, column names and a count of points may come first.
_FIRST_POINT = re.compile(
    rb"^[ \t]*(?:[-+.\d][^\s,;]*|nan)[ \t,;]+[-+.\dn][^\n]*", re.MULTILINE | re.IGNORECASE
)
_MOLECULE = re.compile(rb"\s*\d+[ \t]*\n[^\n]*\n[ \t]*[A-Z][a-z]?[ \t]+[-+.\d]")


def read(files: ModelFiles) -> Content:
    text = utf8_text(files.read())
    if _MOLECULE.match(text):
        raise ModelError("it is an XYZ file of a molecule's atoms, not a point cloud")
    if not (first := _FIRST_POINT.search(text)):
        raise ModelError("nothing to draw: no line starts with the numbers of a point")
    check_count(text.count(b"\n", first.start()), MAX_MODEL_ELEMENTS, "points")
    # Where something else parts the numbers, a comma is a decimal one.
    has_decimal_commas = b";" in first[0] or re.search(rb"\d[ \t]+[-+\d]", first[0].partition(b"#")[0])
    text = text.translate(bytes.maketrans(b",;", b". " if has_decimal_commas else b"  "))
    table = _table(text, first.start())
    if table.shape[1] < 3:
        raise ModelError("a point needs three numbers", text.count(b"\n", 0, first.start()) + 1)
    return Content("XYZ", point_cloud(table[:, :3], _colors(table[:, 3:]), files), up="z")


def _table(text: bytes, start: int) -> Floats:
    stream = io.BytesIO(text)
    stream.seek(start)
    try:
        return np.loadtxt(stream, comments="#", ndmin=2, encoding="latin-1")
    except ValueError as error:
        # numpy counts rows of data, not lines. It has read to the end of the line at fault.
        cause = re.sub(r" at row \d+.*", "", str(error), flags=re.DOTALL).replace("to float64", "to a number")
        raise ModelError(cause, text.count(b"\n", 0, stream.tell() - 1) + 1) from None


def _colors(others: Floats) -> Floats | None:
    """The first three columns in a row that hold a colour, and not an intensity or a normal."""
    # Of four columns, the odd one is an alpha if it is last and full, and otherwise an intensity.
    has_intensity = others.shape[1] in (4, 7) and not np.isin(others[:, 3], (1, 255)).all()
    starts = (1, 0, 4, 3) if has_intensity else (0, 3, 1)
    for rgb in (others[:, start : start + 3] for start in starts if start + 3 <= others.shape[1]):
        if not (rgb.min() >= 0 and rgb.max() <= 65535):
            continue
        if rgb.max() > 1:
            if (rgb == np.rint(rgb)).all():
                return linear_colors(rgb / (255 if rgb.max() <= 255 else 65535))
        elif (np.abs((rgb * rgb).sum(axis=1) - 1) > 0.01).any():
            return linear_colors(rgb)
    return None
