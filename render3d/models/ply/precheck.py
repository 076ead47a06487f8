"""What a PLY file's header and size tell of its contents, so that too much is refused before it is read."""

import struct

from render3d.limits import MAX_MODEL_ELEMENTS
from render3d.models.checks import ModelError, check_count
from render3d.models.files import ModelFiles
from render3d.models.parsing.text import word_count
from render3d.models.ply.header import INDEX_NAMES, Element, PlyFile

_DRAWN = {"face": "faces", "tristrips": "strips", "edge": "edges", "vertex": "points"}  # the first present


def precheck(ply: PlyFile, files: ModelFiles, body_start: int) -> None:
    present = [element for name in _DRAWN if (element := ply.elements.get(name)) and element.count]
    if not present:
        return
    check_count(present[0].count, MAX_MODEL_ELEMENTS, _DRAWN[present[0].name])
    if (
        present[0].name == "face"
        and _fewest_triangles(ply, present[0], files, body_start) > MAX_MODEL_ELEMENTS
    ):
        raise ModelError(f"its faces make more triangles than the limit of {MAX_MODEL_ELEMENTS:,}")


def _fewest_triangles(ply: PlyFile, faces: Element, files: ModelFiles, body_start: int) -> int:
    """A lower bound on the triangles: if faces' corners are the only list, they fill the rest of the file."""
    properties = [(each, *item) for each in ply.elements.values() for item in each.properties.items()]
    lists = [(element, name, kind) for element, name, kind in properties if kind.count_type]
    room = files.size() - body_start
    if (
        len(lists) != 1
        or lists[0][0] is not faces
        or lists[0][1] not in INDEX_NAMES
        or room <= MAX_MODEL_ELEMENTS
    ):
        return 0
    is_text = ply.encoding == "ascii"

    def size(code: str) -> int:
        return 1 if is_text else struct.calcsize(f"={code}")

    others = sum(element.count * size(kind.count_type or kind.type) for element, _, kind in properties)
    if is_text:
        room = sum(word_count(block) for block in files.blocks(body_start) if b"\0" not in block)  # UTF-16
    return (room - others) // size(lists[0][2].type) - 2 * faces.count
