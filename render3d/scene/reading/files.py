"""Scene files."""

import json
from pathlib import Path

from render3d.errors import Problem, SceneError
from render3d.scene.limits import MAX_FILE_BYTES
from render3d.scene.reading.json_text import read_json
from render3d.scene.reading.source import Source


def read_file(path: Path) -> Source:
    """JSON if the suffix says so, otherwise YAML."""
    name = str(path)
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise SceneError([Problem(f"cannot read the scene: {error.strerror}", name)]) from None
    if len(content) > MAX_FILE_BYTES:
        limit = f"{MAX_FILE_BYTES // 2**20} MiB"
        raise SceneError([Problem(f"larger than the limit of {limit}; put big meshes in model files", name)])
    try:
        # YAML and JSON tell UTF-8, UTF-16 and UTF-32 apart by the same rule.
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise SceneError([Problem("not UTF-8 or UTF-16 text; save the file as UTF-8", name, line)]) from None
    if not text.strip():
        return Source(None)
    if path.suffix.lower() == ".json":
        return read_json(text, name)

    from render3d.scene.reading.yaml_text import read_yaml

    return read_yaml(text, name)
