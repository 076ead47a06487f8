"""What a baseline records of a model besides its pictures: bounds, counts, clips and materials.

The camera frames a model wherever it is and however large, so pictures alone miss a wrong unit or origin.
"""

import hashlib
import json
from collections.abc import Container, Iterator, Mapping
from dataclasses import MISSING, dataclass, fields, is_dataclass
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from render3d.models.model import Model

_COUNTS = ("parts", "vertices", "triangles", "lines", "points")
_BOUNDS_TOLERANCE = 1e-6  # of the model's longest side: about the rounding of a file's numbers
_PLAIN_NAMES = {
    **dict.fromkeys(("pbr", "texture", "pixels"), ""),
    "factor": "strength",
    "metallic": "metallic value",
    "emissive": "emissive color",
    "ior": "index of refraction",
    "double_sided": "double-sided setting",
    "uv_set": "UV set",
    "wrap": "wrap mode",
}


@dataclass(frozen=True)
class ModelFacts:
    recorded: Mapping[str, Any]  # as in the baseline's JSON
    defaults: Mapping[str, Any]  # of the material values, which `recorded` leaves out

    def changes_from(self, old: Mapping[str, Any]) -> list[str]:
        """One sentence for each difference from the facts in a baseline."""
        new = self.recorded
        changes = list(_bounds_changes(np.array(old["bounds"]), np.array(new["bounds"])))
        for key in (*_COUNTS, "up", "clips"):
            if new[key] != old.get(key):
                what = {"up": "the up axis is", "clips": "the clips are"}.get(key, f"the count of {key} is")
                changes.append(f"{what} {_text(new[key])}, not {_text(old.get(key))}")
        for name in old["materials"] | new["materials"]:
            before, now = old["materials"].get(name), new["materials"].get(name)
            if before is None or now is None:
                changes.append(f"material {_text(name)} is {'gone' if now is None else 'new'}")
            else:
                changes += [f"material {_text(name)}: {text}" for text in self._value_changes(before, now)]
        return changes

    def _value_changes(
        self, old: Mapping[str, Any], new: Mapping[str, Any], above: str = ""
    ) -> Iterator[str]:
        for key in {**old, **new}:
            path = above + key
            before, now = (values.get(key, self.defaults.get(path)) for values in (old, new))
            if isinstance(before, dict) and isinstance(now, dict):
                yield from self._value_changes(before, now, f"{path}.")
            elif before != now:
                yield f"the {_in_words(path)} {_value_change(key, before, now)}"


def _in_words(path: str) -> str:
    """A material's value as its author knows it: "pbr.sheen.color_map" is "sheen color texture"."""
    if path == "pbr":
        return "physical shading"
    words = " ".join(_PLAIN_NAMES.get(part, part) for part in path.split(".")).replace("_", " ").split()
    return " ".join("texture" if word == "map" else word for word in words)


def _value_change(key: str, before: Any, now: Any) -> str:
    if isinstance(before, dict) or isinstance(now, dict):
        return "is gone" if now is None else "is new"
    if key == "pixels":
        old_size, new_size = (str(each).partition(" ")[0] for each in (before, now))
        return "has other pixels" if old_size == new_size else f"is {new_size} pixels, not {old_size}"
    return f"is {_value_text(now)}, not {_value_text(before)}"


def _value_text(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_value_text, value))}]"
    if isinstance(value, bool):
        return "on" if value else "off"
    return f"{value:g}" if isinstance(value, float) else "none" if value is None else str(value)


def scene_model_facts(models: Mapping[tuple[Path, str | int | None], "Model"]) -> dict[str, ModelFacts]:
    """Of each file and variant that a scene shows, by a name that is the same on any machine."""
    facts: dict[str, ModelFacts] = {}
    for path, variant in sorted(models, key=lambda each: (each[0].as_posix(), str(each[1]))):
        name = path.name if variant is None else f"{path.name} ({variant})"
        facts[_unused_name(name, facts)] = model_facts(models[path, variant])
    return facts


def _unused_name(name: str, taken: Container[str]) -> str:
    return next(
        each for each in chain([name], (f"{name} #{number}" for number in count(2))) if each not in taken
    )


def model_facts(model: "Model") -> ModelFacts:
    describer = _Describer()
    materials: dict[str, Any] = {}
    for surface in model.surfaces:
        if surface.name:  # the look of a part with no material is render3d's choice, not the file's
            name = _unused_name(surface.name, materials)
            own = describer.describe_fields(surface, skip=("name", "material"))
            materials[name] = own | describer.describe_fields(surface.material)
    recorded = {
        "bounds": [list(corner) for corner in model.facts.bounds],
        **{name: getattr(model.facts, name) for name in _COUNTS},
        "up": model.up,
        "clips": [[clip.name, describer.describe(clip.duration)] for clip in model.clips],
        "materials": materials,
    }
    return ModelFacts(recorded, describer.defaults)


class _Describer:
    """Turns nested dataclasses into JSON values, whatever their fields are.

    A field at its default is left out, so that a field which a later release adds changes no baseline.
    Names and defaults are thus part of the format: to rename or change one, migrate it in `read_baseline`.
    """

    def __init__(self) -> None:
        self.defaults: dict[str, Any] = {}  # by dotted path
        self._digests: dict[int, str] = {}  # by the array's id, since materials share textures

    def describe_fields(self, value: Any, above: str = "", skip: tuple[str, ...] = ()) -> dict[str, Any]:
        described = {}
        for field in fields(value):
            if field.name in skip:
                continue
            path = above + field.name
            described[field.name] = self.describe(getattr(value, field.name), path)
            default = field.default if field.default_factory is MISSING else field.default_factory()
            if default is not MISSING:
                self.defaults[path] = self.describe(default, path)
                if described[field.name] == self.defaults[path]:
                    del described[field.name]
        return described

    def describe(self, value: Any, path: str = "") -> Any:
        if is_dataclass(value):
            return self.describe_fields(value, f"{path}.")
        if isinstance(value, np.ndarray) and value.ndim > 1:
            return self._digest(value)
        if isinstance(value, np.ndarray | np.generic):
            value = value.tolist()
        if isinstance(value, tuple | list):
            return [self.describe(item, path) for item in value]
        if isinstance(value, float):
            # Six digits hide float32's rounding. JSON has no infinity.
            return float(f"{value:.6g}") if np.isfinite(value) else str(value)
        return value if isinstance(value, str | int | None) else repr(value)

    def _digest(self, image: Any) -> str:
        if id(image) not in self._digests:
            digest = hashlib.sha256(np.ascontiguousarray(image).data).hexdigest()[:16]
            self._digests[id(image)] = f"{image.shape[1]}x{len(image)} {digest}"
        return self._digests[id(image)]


def _bounds_changes(old: Any, new: Any) -> Iterator[str]:
    before, now = old[1] - old[0], new[1] - new[0]
    slack = _BOUNDS_TOLERANCE * now.max()
    if (np.abs(new - old) <= slack).all():
        return
    shift, factor = (new - old).mean(axis=0), now.max() / (before.max() or 1)
    is_same_shape = (np.abs(now - factor * before) <= 1e-4 * now.max()).all()
    if is_same_shape and abs(factor - 1) > 1e-3:
        yield f"the model is {factor:.4g} times its recorded size"
    elif is_same_shape and np.abs(shift).max() > np.abs(now - before).max():
        yield f"the model moved by {_vector(np.where(np.abs(shift) > slack, shift, 0))}"
    old, new = (
        np.where(np.abs(box) > _BOUNDS_TOLERANCE * np.ptp(box, axis=0).max(), box, 0) for box in (old, new)
    )
    yield f"the bounds are {_vector(new[0])} to {_vector(new[1])}, not {_vector(old[0])} to {_vector(old[1])}"


def _vector(values: Any) -> str:
    return f"[{', '.join(f'{value + 0:.7g}' for value in values)}]"


def _text(value: Any) -> str:
    return "none" if value is None else json.dumps(value, ensure_ascii=False)
