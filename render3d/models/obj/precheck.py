"""A quick count of what a large OBJ file draws, so that too much is refused before any is parsed."""

import numpy as np

from render3d.limits import MAX_MODEL_ELEMENTS
from render3d.models.checks import ModelError, check_count
from render3d.models.files import ModelFiles
from render3d.models.parsing.text import NEWLINE, SPACE, kept_pieces, without_comments, word_count
from render3d.numeric.arrays import Bools

_FEWEST_BYTES = 2  # of a triangle: one more corner of a polygon
# How many more words a statement has than triangles, line segments or points.
_SPARE_WORDS = {b"f": 3, b"l": 2, b"p": 1}


def precheck(files: ModelFiles) -> None:
    """Raise if the file draws too much. Indented or UTF-16 statements are left for the reader to count."""
    elements, vertices, remaining = 0, 0, files.size()
    could_be_large_cloud = remaining > MAX_MODEL_ELEMENTS * len("v 0 0 0")
    for block in files.blocks():
        is_cloud = could_be_large_cloud and not elements
        if elements + remaining // _FEWEST_BYTES <= MAX_MODEL_ELEMENTS and not is_cloud:
            return
        remaining -= len(block)
        elements += sum(_elements(block, keyword) for keyword in _SPARE_WORDS if keyword in block)
        if elements > MAX_MODEL_ELEMENTS:
            raise ModelError(
                f"it has more lines, points or triangles than the limit of {MAX_MODEL_ELEMENTS:,}"
            )
        if is_cloud:
            vertices += int(np.count_nonzero(_starts(block, b"v")[1]))
    if not elements:
        check_count(vertices, MAX_MODEL_ELEMENTS, "points")


def _starts(block: bytes, keyword: bytes) -> tuple[Bools, Bools]:
    """For each byte, whether it starts a line, and whether it starts one with this keyword."""
    characters = np.frombuffer(block, np.uint8)
    starts_line = np.append(True, characters[:-1] == NEWLINE)
    starts_statement = starts_line & (characters == ord(keyword))
    starts_statement[:-1] &= characters[1:] <= SPACE
    return starts_line, starts_statement


def _elements(block: bytes, keyword: bytes) -> int:
    starts_line, starts_statement = _starts(block, keyword)
    if not (count := int(np.count_nonzero(starts_statement))):
        return 0
    if count < np.count_nonzero(starts_line):
        edges = np.flatnonzero(starts_line)
        characters = np.frombuffer(block, np.uint8)
        block = kept_pieces(characters, np.append(edges, len(block)), starts_statement[edges])
    return word_count(without_comments(block)) - _SPARE_WORDS[keyword] * count
