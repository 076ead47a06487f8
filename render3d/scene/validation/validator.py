"""The pydantic-core validator of each kind.

Every value is first sorted by its Python type, so that a mistake gives one error, not one for each option.
Importing pydantic itself would add about as much to a start as drawing a still takes.
"""

import re
from collections.abc import Callable
from dataclasses import MISSING
from functools import cache, partial, update_wrapper
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias

from pydantic_core import SchemaValidator, ValidationError
from pydantic_core import core_schema as core

from render3d.limits import MAX_LISTED_PROBLEMS
from render3d.scene.hints import closest, quoted, suggestion
from render3d.scene.reading.memory import InMemory, Rows
from render3d.scene.reading.scalars import SpelledValue, meaning, spelling
from render3d.scene.schema import kinds
from render3d.scene.schema.animation import animation_forms, with_animated_components
from render3d.scene.schema.composition import IncludeNode, ShotNode, TopLevelNode
from render3d.scene.schema.kinds import Key, Kind, Node
from render3d.scene.schema.objects import registry  # noqa: F401 (registers the object types)
from render3d.scene.schema.root import SceneNode
from render3d.scene.validation import animations, messages
from render3d.scene.validation.context import ValidationContext
from render3d.scene.validation.messages import ValidationFailure, describe, faults_of
from render3d.scene.validation.rows import validate_object

Schema: TypeAlias = Any
ByType: TypeAlias = dict[type, Schema]

_MOST_ITEMS_REPORTED = 50_000


class _Short:
    """A list whose every fault is collected."""


class _Long:
    """A list that is left at its first faulty item, since millions of errors would fill the memory."""


def _length_class(items: list[Any]) -> type:
    return _Short if len(items) <= _MOST_ITEMS_REPORTED else _Long


def validate(data: Any, context: ValidationContext, is_shot: bool = False) -> SceneNode:
    """The validated value. Raises a ValidationFailure with all the faults."""
    try:
        scene: SceneNode = _validator(is_shot).validate_python(data, context=context)
    except ValidationError as error:
        raise ValidationFailure(faults_of(error)) from None
    return scene


@cache
def _validator(is_shot: bool) -> SchemaValidator:
    builder = _Builder()
    root = builder.schema(kinds.Nested(ShotNode if is_shot else TopLevelNode))
    return SchemaValidator(core.definitions_schema(root, list(builder.definitions.values())))


def _bound(function: Callable[..., Any], *arguments: Any) -> Callable[..., Any]:
    """A partial with a name, which pydantic-core needs."""
    return update_wrapper(partial(function, *arguments), function)


def _failing_as(error_type: str, message: str, schema: Schema) -> Schema:
    return core.custom_error_schema(schema, error_type, custom_error_message=message)


def _chosen_by(choose: Callable[[Any], Any], choices: ByType, error_type: str, message: str) -> Schema:
    return core.tagged_union_schema(
        dict(choices.items()), choose, custom_error_type=error_type, custom_error_message=message
    )


def _read_by(reader: Callable[[ValidationContext, str], Any]) -> ByType:
    return {str: core.with_info_plain_validator_function(lambda text, info: info.context.read(reader, text))}


class _Builder:
    def __init__(self) -> None:
        self.definitions: dict[str, Schema] = {}

    def _shared(self, name: str, build: Callable[[], Schema]) -> Schema:
        if name not in self.definitions:
            self.definitions[name] = None  # A group's schema refers to itself.
            self.definitions[name] = {**build(), "ref": name}
        return core.definition_reference_schema(name)

    def schema(self, kind: Kind) -> Schema:
        # Kinds are tuples, and two of different classes may be equal; their reprs are not.
        return self._shared(repr(kind), lambda: self._sorted_by_type(kind))

    def _sorted_by_type(self, kind: Kind) -> Schema:
        choices = self._by_type(kind)
        native = set(choices)
        unwrap: Callable[[SpelledValue], Any] = meaning
        if str in choices:
            # Where text is wanted, whatever else a scalar looks like, it is the text that was written.
            as_text = core.no_info_before_validator_function(spelling, choices[str])
            choices = dict.fromkeys((int, float, bool), as_text) | choices
            unwrap = _bound(_value_or_text, native)
        mismatch = messages.EXPECTED_ANIMATED if isinstance(kind, kinds.Animated) else messages.EXPECTED
        plain = _chosen_by(type, choices, mismatch, describe(kind))
        if native <= {list, dict, Rows}:
            return plain
        scalars = {shape: schema for shape, schema in choices.items() if shape not in (list, dict)}
        spelled = _chosen_by(type, scalars, messages.EXPECTED, describe(kind))
        choices[SpelledValue] = core.no_info_before_validator_function(unwrap, spelled)
        return _chosen_by(type, choices, mismatch, describe(kind))

    def _by_type(self, kind: Kind) -> ByType:
        expecting = partial(_failing_as, messages.EXPECTED, describe(kind))
        match kind:
            case kinds.Num(low, high, _, True):
                return dict.fromkeys((int, float), expecting(core.int_schema(ge=int(low), le=int(high))))
            case kinds.Num(low, high, exclusive):
                bounds: dict[str, Any] = {"gt" if exclusive else "ge": low, "le": high}
                return dict.fromkeys(
                    (int, float), expecting(core.float_schema(allow_inf_nan=False, **bounds))
                )
            case kinds.Flag():
                return {bool: core.bool_schema()}
            case kinds.Text(gives=plain) if plain:
                compiled = core.with_info_plain_validator_function
                return {str: compiled(lambda text, info: info.context.expression(text, plain))}
            case kinds.Text(template=True):
                return _read_by(ValidationContext.template)
            case kinds.Text(fill):
                return _read_by(ValidationContext.text) if fill else {str: core.any_schema()}
            case kinds.CssColor(words):
                return _read_by(_bound(_color_or_word, words) if words else ValidationContext.color)
            case kinds.File(built_in):
                named = _read_by(_bound(_file_or_name, built_in) if built_in else ValidationContext.file)
                return named | {InMemory: core.any_schema()}
            case kinds.Choice(values):
                literal = core.literal_schema(list(values))
                if isinstance(values[0], int):
                    return {int: expecting(literal)}
                return {str: _failing_as(messages.UNKNOWN_WORD, " ".join(map(str, values)), literal)}
            case kinds.Row(items, _, last_optional):
                fewest = len(items) - last_optional
                length = expecting(core.list_schema(min_length=fewest, max_length=len(items)))
                rest = fewest if last_optional else None
                each = core.tuple_schema(list(map(self.schema, items)), variadic_item_index=rest)
                return {list: core.chain_schema([length, each])}
            case kinds.ListOf(item, shortest, longest):
                length = expecting(core.list_schema(min_length=shortest, max_length=longest))
                each = core.tuple_schema([self.schema(item)], variadic_item_index=0)
                by_length: ByType = {_Short: each, _Long: {**each, "fail_fast": True}}
                chosen = _chosen_by(_length_class, by_length, messages.EXPECTED, describe(kind))
                return {list: core.chain_schema([length, chosen]), Rows: core.any_schema()}
            case kinds.MapOf(value):
                return {dict: core.dict_schema(values_schema=self.schema(value))}
            case kinds.Nested(node):
                return {dict: self._node(node)}
            case kinds.TaggedUnion(base):
                members = kinds.members(base)
                choices = {node: self._node(node) for node in members.values()}
                choose = _bound(_member, members)
                member = _chosen_by(choose, choices, messages.UNKNOWN_TYPE, " ".join(members))
                return {dict: core.with_info_wrap_validator_function(_unless_enough_failed, member)}
            case kinds.Either(options):
                return {
                    shape: each for option in options[::-1] for shape, each in self._by_type(option).items()
                }
            case kinds.Animated():
                return self._by_type(with_animated_components(*kind)) | {dict: self._animation(kind)}
            case kinds.Converted(source, convert):
                converted = partial(core.no_info_after_validator_function, convert)
                return {shape: converted(schema) for shape, schema in self._by_type(source).items()}
        raise AssertionError(kind)

    def _map(self, keys: dict[str, Key], typed: bool = False) -> Schema:
        fields = {
            name: core.typed_dict_field(self.schema(key.kind), required=key.default is MISSING)
            for name, key in keys.items()
        }
        unknown = _failing_as(messages.UNKNOWN_KEY, " ".join(keys), core.is_instance_schema(Node))
        schema = core.typed_dict_schema(fields, extra_behavior="allow", extras_schema=unknown)
        optional = frozenset(name for name, key in keys.items() if key.default is not MISSING)
        return core.no_info_before_validator_function(_bound(_given_keys, optional, typed), schema)

    def _node(self, node: type[Node]) -> Schema:
        keys = self._map(kinds.keys_of(node), typed=hasattr(node, "type"))
        if node.faults is Node.faults:
            return core.no_info_after_validator_function(_bound(_built, node), keys)
        return core.no_info_wrap_validator_function(_bound(_checked, node), keys)

    def _animation(self, kind: kinds.Animated) -> Schema:
        choices: ByType = {
            form: core.with_info_after_validator_function(
                _bound(animations.build, form, kind), self._map(keys)
            )
            for form, keys in animation_forms(kind).items()
        }
        forms = "an animation with from and to, keys or expr" if kind.timed else "an expr without t"
        return _chosen_by(animations.form_of, choices, messages.EXPECTED, f"{describe(kind)}, or {forms}")


def _color_or_word(words: tuple[str, ...], context: ValidationContext, text: str) -> Any:
    if (word := context.text(text).lower()) in words:
        return word
    try:
        return context.color(text)
    except ValueError:
        if re.search(r"\.[a-z][a-z0-9]+$", word):
            raise ValueError(
                f"{quoted(text)} is not a colour; for a picture, write {{image: FILE}}"
            ) from None
        if closest(word, words) is None:
            raise
        raise ValueError(f"unknown value {quoted(word)}; {suggestion(word, words)}") from None


def _file_or_name(built_in: tuple[str, ...], context: ValidationContext, text: str) -> Path | str:
    name = context.text(text)
    if name.lower() in built_in:
        return name.lower()
    try:
        return context.file(text)
    except ValueError:
        if "." in name or "/" in name:
            raise
        raise ValueError(
            f"{quoted(name)} is neither built in nor a file; {suggestion(name, built_in)}"
        ) from None


def _value_or_text(wanted: set[type], scalar: SpelledValue) -> Any:
    return scalar.value if type(scalar.value) in wanted else scalar.text


def _given_keys(optional: frozenset[str], typed: bool, values: dict[str, Any]) -> dict[str, Any]:
    """A node's keys without `type`, and without the optional ones that are null."""
    given = values.copy()
    for name, value in values.items():
        if (value is None or (type(value) is SpelledValue and value.value is None)) and name in optional:
            del given[name]
    if typed:
        del given["type"]
    return given


def _built(node: type[Node], values: dict[str, Any]) -> Node:
    """`node(**values)` in a fifth of the time: keys that were left out stay with the class's defaults."""
    built = object.__new__(node)
    object.__setattr__(built, "__dict__", values)
    return built


def _member(members: dict[str, type[Node]], values: dict[str, Any]) -> type[Node] | None:
    name = values.get("type")
    return members.get(name) if type(name) is str else None


def _unless_enough_failed(values: dict[str, Any], validate_member: Callable[[Any], Any], info: Any) -> Any:
    """Skip the objects whose faults would not be listed: aliases can repeat one mistake a million times."""
    context: ValidationContext = info.context
    before = context.failed_objects
    if before > MAX_LISTED_PROBLEMS:
        return None
    try:
        if context.params.tables or "rows" in values:
            return validate_object(values, partial(_object, validate_member, context), context)
        return _object(validate_member, context, values)
    except (ValidationError, ValidationFailure):
        # A group that fails because its children did is not counted again.
        context.failed_objects = max(context.failed_objects, before + 1)
        raise


def _object(validate_member: Callable[[Any], Any], context: ValidationContext, values: dict[str, Any]) -> Any:
    member = validate_member(values)
    return context.include(member, values, context) if type(member) is IncludeNode else member


def _checked(node: type[Node], values: dict[str, Any], validate_keys: Callable[[Any], Any]) -> Node:
    """Build a node and ask it for its faults. Those among its valid keys are found even if others fail."""
    faults = []
    try:
        built = _built(node, validate_keys(values))
    except ValidationError as error:
        faults = faults_of(error)
        failed = {path[0] for path, _ in faults if path}
        try:
            built = _built(node, validate_keys({name: values[name] for name in values if name not in failed}))
        except ValidationError:
            raise ValidationFailure(faults) from None
    invalid = bool(faults)
    for key, message in islice(built.faults(), MAX_LISTED_PROBLEMS + 1):
        # A fault of the whole node may only mean that a failed key was left out.
        if key or not invalid:
            faults.append(((key,) if isinstance(key, str) else key, message))
    if faults:
        raise ValidationFailure(faults)
    return built
