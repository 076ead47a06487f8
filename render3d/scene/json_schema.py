"""The JSON Schema of scenes, for editors. It checks each key alone; loading checks how they go together."""

from collections.abc import Callable
from dataclasses import MISSING
from fractions import Fraction
from inspect import cleandoc
from typing import Any, TypeAlias

from render3d.limits import MAX_MAGNITUDE
from render3d.scene.schema import kinds
from render3d.scene.schema.animation import animation_forms, with_animated_components
from render3d.scene.schema.composition import TopLevelNode
from render3d.scene.schema.kinds import Key, Kind, Node
from render3d.scene.schema.objects import registry  # noqa: F401 (registers the object types)
from render3d.scene.schema.values import Color

Json: TypeAlias = dict[str, Any]


def json_schema() -> Json:
    """The schema in draft 7, which editors support best."""
    builder = _Builder()
    scene = builder.node(TopLevelNode)
    scene["properties"]["$schema"] = {"type": "string", "description": "Where an editor finds this schema."}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "render3d scene",
        **scene,
        "definitions": builder.definitions,
    }


class _Builder:
    def __init__(self) -> None:
        self.definitions: dict[str, Json] = {}
        self._names: dict[str, str] = {}

    def _shared(self, kind: Kind, name: str, build: Callable[[], Json]) -> Json:
        if repr(kind) not in self._names:
            name = self._names[repr(kind)] = (
                name if name not in self.definitions else f"{name}{len(self._names)}"
            )
            self.definitions[name] = {}  # A group's schema refers to itself.
            self.definitions[name] = build()
        return {"$ref": f"#/definitions/{self._names[repr(kind)]}"}

    def schema(self, kind: Kind) -> Json:
        match kind:
            case kinds.Num(low, high, exclusive, whole):
                bounds = {"exclusiveMinimum" if exclusive else "minimum": low, "maximum": high}
                stated = {name: bound for name, bound in bounds.items() if abs(bound) < MAX_MAGNITUDE}
                return {"type": "integer" if whole else "number", **stated}
            case kinds.Flag():
                return {"type": "boolean"}
            case kinds.Text():
                return {"type": ["string", "number", "boolean"]}
            case kinds.File(words) | kinds.CssColor(words) if words:
                return {"anyOf": [{"enum": list(words)}, {"type": "string"}]}
            case kinds.CssColor() | kinds.File():
                return {"type": "string"}
            case kinds.Choice(values):
                return {"enum": list(values)}
            case kinds.Row(items, _, last_optional):
                each = list(map(self.schema, items))
                alike = each.count(each[0]) == len(each)
                length = {"minItems": len(each) - last_optional, "maxItems": len(each)}
                return {"type": "array", "items": each[0] if alike else each, **length}
            case kinds.ListOf(item, shortest, longest):
                length = {"minItems": shortest} | ({} if longest is None else {"maxItems": longest})
                return {"type": "array", "items": self.schema(item), **length}
            case kinds.MapOf(value):
                return {"type": "object", "additionalProperties": self.schema(value)}
            case kinds.Nested(node):
                return self._shared(kind, _title(node), lambda: self.node(node))
            case kinds.TaggedUnion(base):
                return self._shared(kind, _title(base), lambda: self._tagged_union(base))
            case kinds.Either(options):
                return {"anyOf": list(map(self.schema, options))}
            case kinds.Animated(_, timed):
                return self._shared(kind, "Animated" if timed else "Fixed", lambda: self._animated(kind))
            case kinds.Converted(source):
                return self.schema(source)

    def node(self, node: type[Node]) -> Json:
        schema = {"description": _summary(node), **self._map(kinds.keys_of(node))}
        if name := getattr(node, "type", None):
            schema["properties"]["type"] = {"const": name, "description": _summary(node)}
        return schema

    def _map(self, keys: dict[str, Key]) -> Json:
        return {
            "type": "object",
            "properties": {name: self._key(key) for name, key in keys.items()},
            "required": [name for name, key in keys.items() if key.default is MISSING],
            "additionalProperties": False,
        }

    def _key(self, key: Key) -> Json:
        # Draft 7 ignores whatever stands beside a $ref, so even a single option goes in a list.
        options = [self.schema(key.kind)] + [{"type": "null"}] * (key.default is not MISSING)
        default = _written(key.default)
        return {"description": key.description, "anyOf": options} | (
            {} if default is None else {"default": default}
        )

    def _tagged_union(self, base: type[Node]) -> Json:
        """A schema of `if` and `then`, so that an editor reports the faults of the named type alone."""
        members = kinds.members(base)
        types = [{"const": name, "description": _summary(member)} for name, member in members.items()]
        return {
            "type": "object",
            "required": ["type"],
            "properties": {"type": {"description": "What this is.", "anyOf": types}},
            "allOf": [
                {
                    "if": {"required": ["type"], "properties": {"type": {"const": name}}},
                    "then": self.schema(kinds.Nested(member)),
                }
                for name, member in members.items()
            ],
        }

    def _animated(self, kind: kinds.Animated) -> Json:
        forms = map(self._map, animation_forms(kind).values())
        return {"anyOf": [self.schema(with_animated_components(*kind)), *forms]}


def _title(node: type[Node]) -> str:
    return node.__name__.removesuffix("Node")


def _summary(node: type[Node]) -> str:
    return cleandoc(node.__doc__ or "").split("\n\n")[0].replace("\n", " ")


def _written(default: Any) -> Any:
    """A default as a scene would give it, or None if there is none to show."""
    if isinstance(default, Color):
        return "#" + bytes(round(255 * channel) for channel in default).hex().removesuffix("ff")
    if isinstance(default, tuple):
        items = list(map(_written, default))
        return None if None in items else items
    if isinstance(default, Fraction):
        return float(default)
    return default if isinstance(default, int | float | str) else None
