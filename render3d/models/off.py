"""OFF: two tables of numbers, for vertices and for faces.

Assimp cannot stand in for this: it drops the colours of faces, and any face of more than nine corners.
"""

import re

import numpy as np

from render3d.limits import MAX_MODEL_ELEMENTS
from render3d.models.checks import ModelError, check_count, check_numbers
from render3d.models.content import Content
from render3d.models.files import ModelFiles
from render3d.models.imported.conversion import as_content
from render3d.models.imported.scene import PLAIN, CornerValues, ImportedMesh, ImportedScene
from render3d.models.parsing.text import parse_numbers, utf8_text, without_comments, word_starts, words_a_line
from render3d.numeric.arrays import Floats, Ints, joined_ranges

# The counts may follow the keyword with no space, as in ModelNet.
_HEADER = re.compile(rb"\s*(?:(?:ST)?(C?)(N?)OFF\s*)?(\d{1,18})\s+(\d{1,18})[^\n]*")


def read(files: ModelFiles) -> Content:
    text = without_comments(utf8_text(files.read())) + b"\n"
    if not (header := _HEADER.match(text)):
        raise ModelError('not a text OFF file: it should start with "OFF" and its counts')
    vertex_count, face_count = int(header[3]), int(header[4])
    check_count(face_count or vertex_count, MAX_MODEL_ELEMENTS, "faces or points")
    text = b"\n" * header[0].count(b"\n") + text[header.end() :]  # errors give the file's own line numbers
    words = word_starts(text)
    lengths = words_a_line(text, words)
    numbers, lengths = parse_numbers(text, len(words)), lengths[lengths > 0]
    if (claimed := vertex_count + face_count) != len(lengths):
        cause = "truncated" if claimed > len(lengths) else "inconsistent"
        raise ModelError(
            f"{cause}: the header claims {claimed:,} vertices and faces, but it has {len(lengths):,}"
        )
    first_color = 6 if header[2] else 3
    if (
        not vertex_count
        or (width := int(lengths[0])) < first_color
        or (lengths[:vertex_count] != width).any()
    ):
        raise ModelError(f"there must be vertices, each with as many numbers, and at least {first_color}")
    vertices = numbers[: vertex_count * width].reshape(-1, width)
    normals = CornerValues(vertices[:, 3:6]) if header[2] else None
    rgba = vertices[:, first_color:][:, :4]
    colors = CornerValues(_fractions(rgba)) if header[1] and rgba.shape[1] >= 3 else None
    corners: Ints = np.arange(vertex_count)  # with no faces, each vertex is a point
    sizes: Ints = np.ones(vertex_count, np.int64)
    if face_count:
        corners, sizes, of_faces = _faces(numbers[vertices.size :], lengths[vertex_count:], files)
        colors = of_faces or colors
    scene, mesh = (
        ImportedScene("OFF", "y"),
        ImportedMesh(vertices[:, :3], corners, sizes, [None], None, normals, None, colors),
    )
    scene.placed.append((scene.add_node(-1, np.eye(3, 4)), mesh))
    return as_content(scene, files)


def _faces(numbers: Floats, lengths: Ints, files: ModelFiles) -> tuple[Ints, Ints, CornerValues | None]:
    """Corners, their counts and their colours, from lines of a count, corners and maybe a colour."""
    starts = np.cumsum(lengths) - lengths
    sizes = check_numbers(numbers, "a face")[starts].astype(np.int64)
    if ((sizes < 1) | (sizes >= lengths)).any():
        raise ModelError("a face has fewer corners than it claims, or none")
    corners, spare = numbers[joined_ranges(starts + 1, sizes)].astype(np.int64), lengths - 1 - sizes
    if np.isin(spare, (0, 3, 4), invert=True).any():
        files.ignore("colours from a colour map")
    if not (colored := spare >= 3).any():
        return corners, sizes, None
    colors, channels = np.tile(PLAIN, (len(sizes), 1)), np.arange(min(int(spare[colored].min()), 4))
    colors[colored, : len(channels)] = _fractions(numbers[(starts + 1 + sizes)[colored, None] + channels])
    return corners, sizes, CornerValues(colors, np.repeat(np.arange(len(sizes)), sizes))


def _fractions(colors: Floats) -> Floats:
    """Colours run to 255 or to 1. Some files mix the two, with only the alpha a fraction."""
    rgb, alpha = colors[:, :3], colors[:, 3:]
    return np.hstack([part / 255 if part.max(initial=0) > 1 else part for part in (rgb, alpha)])
