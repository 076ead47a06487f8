"""A quick count of a large OBJ file's triangles, so that too many are refused before any is parsed."""

import numpy as np

from render3d.models.files import ModelFiles
from render3d.models.limits import MAX_ELEMENTS, ModelFault
from render3d.models.text import NEWLINE, SPACE, kept_pieces, without_comments, word_count

_FEWEST_BYTES = 2  # of a triangle: one more corner of a polygon


def check_size(files: ModelFiles) -> None:
    """It overlooks faces that are indented or in UTF-16. The reader counts those when it meets them."""
    triangles, remaining = 0, files.size()
    for block in files.blocks():
        if triangles + remaining // _FEWEST_BYTES <= MAX_ELEMENTS:
            return
        remaining -= len(block)
        triangles += _triangles(block) if b"f" in block else 0
        if triangles > MAX_ELEMENTS:
            raise ModelFault(f"its faces make more triangles than the limit of {MAX_ELEMENTS:,}")


def _triangles(block: bytes) -> int:
    """A face has three words more than it has triangles: its keyword, and two corners."""
    characters = np.frombuffer(block, np.uint8)
    starts_line = np.append(True, characters[:-1] == NEWLINE)
    starts_face = starts_line & (characters == ord("f"))
    starts_face[:-1] &= characters[1:] <= SPACE
    count = int(np.count_nonzero(starts_face))
    if count < np.count_nonzero(starts_line):
        edges = np.flatnonzero(starts_line)
        block = kept_pieces(characters, np.append(edges, len(block)), starts_face[edges])
    return word_count(without_comments(block)) - 3 * count
