"""What to say about a key or a word that is not known where it stands."""

from typing import Any

from render3d.scene.hints import closest, suggestion
from render3d.scene.reading.scalars import NO_VALUE, Unreadable
from render3d.scene.schema.camera import CameraNode, OrbitNode
from render3d.scene.schema.kinds import keys_of, members
from render3d.scene.schema.lights import LightNode
from render3d.scene.schema.material import MaterialNode
from render3d.scene.schema.root import SceneNode

# Words that people bring from other tools, and ours for them: the first that is known there.
_OTHER_NAMES = {
    **{"cube": "box", "directional": "sun", "quad": "plane", "line": "lines", "target": "look_at"},
    **{"pos": "position", "translate": "position", "translation": "position", "alpha": "opacity"},
    **{
        "path": "file",
        "src": "file image",
        "resolution": "size",
        "objects": "children",
        "children": "objects",
    },
    **{"image": "texture sprite file", "video": "sprite", "texture": "image", "file": "scene image"},
    **{"ease-in": "in", "ease-out": "out", "ease-in-out": "in-out", "elastic": "spring", "easing": "ease"},
    **{"duration": "over", "loop": "repeat", "start": "delay", "delay": "start", "font_size": "size"},
    **{"glow": "bloom", "antialias": "samples", "sound": "audio", "music": "audio", "scenes": "shots"},
    **{"crossfade": "fade", "cross-fade": "fade", "dissolve": "fade", "push": "slide"},
}
_SCENE_KEYS = keys_of(SceneNode).keys()
_ONLY_OF_SCENES = _SCENE_KEYS - {"size", "duration", "loop", "seed", "objects", "params", "samples"}
_MATERIAL_KEYS = {*keys_of(MaterialNode), "colour"}


def word_hint(word: str, known: list[str]) -> str:
    if word in members(LightNode) and "box" in known and closest(word, known) is None:
        return "a light goes in the list of lights"
    return suggestion(_our_name(word, known) or word, known)


def key_hint(name: str, value: Any, known: list[str]) -> str:
    if ":" in name:
        return "put a space after the colon"
    if type(value) is Unreadable and value.message == NO_VALUE and closest(name, known) is None:
        return "if it continues the value before the comma, put that whole value in quotes"
    return (not _our_name(name, known) and _right_place(name, known)) or word_hint(name, known)


def _our_name(word: str, known: list[str]) -> str | None:
    return next((name for name in _OTHER_NAMES.get(word, "").split() if name in known), None)


def _right_place(name: str, known: list[str]) -> str | None:
    """For a key that exists, but one level up or down. That is likelier than a slip for another key."""
    in_scene = set(known) >= _SCENE_KEYS
    if (
        name in _MATERIAL_KEYS
        and "material" in known
        and not (name in ("color", "colour") and "colors" in known)
    ):
        return f"it belongs in the material: {{{name.replace('colour', 'color')}: ...}}"
    if name in keys_of(OrbitNode) and "orbit" in known:
        return f"it belongs in the orbit: {{{name}: ...}}"
    if name in keys_of(CameraNode) and name != "model" and in_scene:
        return f"it belongs in the camera: {{{name}: ...}}"
    if name in _ONLY_OF_SCENES and not in_scene and f"{name}s" not in known:
        return "it belongs at the top level, or in a shot"
    if name == "shots" and in_scene:
        return "put these shots in a file of their own, and name it with scene"
    return None
