"""Scene files."""

import re
from pathlib import Path

from render3d.errors import Problem, SceneError
from render3d.limits import MAX_COPIES, MAX_SCENE_FILE_BYTES
from render3d.scene.reading.json_text import read_json
from render3d.scene.reading.source import Source
from render3d.textfiles import UnreadableText, read_text

_TYPE_KEY = re.compile(r"""type["']? *:""")


def read_file(path: Path) -> Source:
    """Read a scene file: as JSON if the suffix says so, and otherwise as YAML."""
    name = str(path)
    try:
        text = read_text(path, "scene", MAX_SCENE_FILE_BYTES, if_large="put big meshes in model files")
    except UnreadableText as error:
        raise SceneError([error.problem]) from None
    if not text.strip():
        return Source(None)
    # Parsing so many would take half a minute, and more memory than there may be.
    if text.count("type") > MAX_COPIES and len(_TYPE_KEY.findall(text)) > MAX_COPIES:
        raise SceneError([Problem(f"more objects are written out than the limit of {MAX_COPIES:,}", name)])
    if path.suffix.lower() == ".json":
        return read_json(text, name)

    from render3d.scene.reading.yaml_text import read_yaml

    return read_yaml(text, name)
