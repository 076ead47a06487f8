"""Scene files."""

from pathlib import Path

from render3d.errors import SceneError
from render3d.scene.limits import MAX_FILE_BYTES
from render3d.scene.reading.json_text import read_json
from render3d.scene.reading.source import Source
from render3d.textfiles import UnreadableText, read_text


def read_file(path: Path) -> Source:
    """JSON if the suffix says so, otherwise YAML."""
    name = str(path)
    try:
        text = read_text(path, "scene", MAX_FILE_BYTES, if_large="put big meshes in model files")
    except UnreadableText as error:
        raise SceneError([error.problem]) from None
    if not text.strip():
        return Source(None)
    if path.suffix.lower() == ".json":
        return read_json(text, name)

    from render3d.scene.reading.yaml_text import read_yaml

    return read_yaml(text, name)
