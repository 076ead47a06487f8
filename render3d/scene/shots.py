"""From a scene with `shots` to a Document for each.

A shot is made of layers: the top level, the file that it names if any, and its own keys. Each key comes from
the last layer that has it, and each layer is validated where it was written, with the shot's params.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from render3d.errors import Problem
from render3d.limits import MAX_LISTED_PROBLEMS, MAX_SHOTS
from render3d.scene.composer import Composer, Trail, passed_params, unknown_params
from render3d.scene.data import SceneData
from render3d.scene.document import Document, Fault
from render3d.scene.params import Params
from render3d.scene.schema.editing import OverlapNode
from render3d.scene.schema.kinds import KeyPath
from render3d.scene.schema.root import SceneNode
from render3d.scene.validation.messages import ValidationFailure

_READ_IN_EVERY_LAYER = {"size", "fps", "params", "audio", "transition", "scene"}
_NO_SHOT_BEFORE = "a transition leads into its shot, and none comes before this; move it to the next shot"


class _Layer(NamedTuple):
    """The top level of a file, or a shot that is written in one."""

    file: SceneData
    trail: Trail
    path: KeyPath = ()
    use: int = 0  # tells apart the uses of one file

    @property
    def data(self) -> dict[str, Any]:
        data: dict[str, Any] = self.file.data["shots"][self.path[1]] if self.path else self.file.data
        return data

    def place(self, path: KeyPath) -> KeyPath:
        return self.file.rooted((*self.path, *path))

    def shots(self) -> list["_Layer"]:
        return [self._replace(path=("shots", index)) for index in range(len(written_shots(self.data)))]


def written_shots(data: dict[str, Any]) -> list[dict[str, Any]]:
    """Empty if there are none, or if they are no list of maps, which validation then reports."""
    shots = data.get("shots")
    is_list = type(shots) is list and len(shots) <= MAX_SHOTS and all(type(each) is dict for each in shots)
    return data["shots"] if is_list else []


class ShotReader:
    def __init__(self, composer: Composer) -> None:
        self._composer = composer
        self._shots: list[Document] = []
        self._audio: dict[_Layer, tuple[Document, range]] = {}
        self._format: dict[str, Any] = {}  # the first size and fps that are written
        self._entered: set[_Layer] = set()
        self._faults: list[Fault] = []

    def declared_params(self, file: SceneData, trail: Trail) -> dict[str, Any]:
        """The params of the files that shots name, which the top level may set too."""
        declared: dict[str, Any] = {}
        for shot in _Layer(file, trail).shots():
            with suppress(ValidationFailure):  # `read` reports it
                if named := self._named_file(shot, Params(file.params())):
                    declared |= self.declared_params(named.file, named.trail) | named.file.params()
        return declared

    def read(self, file: SceneData, params: Params, trail: Trail) -> Document:
        """Raises a ValidationFailure."""
        top = _Layer(file, trail)
        for shot in top.shots():
            self._add(shot, [top], params)
        if self._faults:
            raise ValidationFailure(self._faults)
        audio = tuple(self._audio.values())
        return Document(SceneNode(**self._format), file.locate, shots=tuple(self._shots), audio=audio)

    def _add(self, shot: _Layer, below: list[_Layer], outer: Params) -> None:
        """Add a shot or, if it names a file of shots, each of those."""
        if len(self._faults) > MAX_LISTED_PROBLEMS:
            return
        try:
            given = passed_params(shot.data, outer)
            params = Params({**outer.values, **given})
            named = self._named_file(shot, params)
        except ValidationFailure as failure:
            self._note(shot, failure.faults)
            return
        faults_before = len(self._faults)
        if named:
            params.values = {**named.file.params(), **params.values}
            below = [*below, named]
        if named and named.shots():
            for inner in named.shots():
                self._add(inner, [*below, shot], params)
        elif named or type(shot.data.get("scene")) is not str:
            self._add_layers([*below, shot], params)
        outer.used |= params.used - given.keys()
        if named and len(self._faults) == faults_before:
            self._note(shot, unknown_params(given, named.file.params(), params, Path(named.file.name).name))

    def _named_file(self, shot: _Layer, params: Params) -> _Layer | None:
        if type(written := shot.data.get("scene")) is not str:
            return None
        try:
            path = self._composer.context(shot.file, params, shot.trail).file(written)
            file = self._composer.open(path, shot.trail)
        except ValueError as error:
            raise ValidationFailure([(("scene",), str(error))]) from None
        return None if file is None else _Layer(file, (*shot.trail, path), use=len(self._shots))

    def _add_layers(self, layers: list[_Layer], params: Params) -> None:
        nodes = dict(self._validated(layers, params))
        if len(nodes) < len(layers):
            return
        shot, number = layers[-1], len(self._shots)
        values: dict[str, Any] = {}
        origins: dict[str | int, _Layer] = {}
        for (layer, node), following in zip_longest(nodes.items(), layers[1:]):
            own = {name: value for name, value in vars(node).items() if name not in ("scene", "audio")}
            if layer in self._entered:  # its transition led into the first of its shots
                own.pop("transition", None)
            if layer.path:
                self._entered.add(layer)
            self._format = {name: own[name] for name in ("size", "fps") if name in own} | self._format
            own["params"] = {**values.get("params", {}), **(node.params or {})}
            for cleared in (
                layer.data.keys() - vars(node).keys() - {"params", "size", "fps"}
            ):  # by null, or replaced
                values.pop(cleared, None)
            values |= own
            origins |= dict.fromkeys(own, layer)
            # Sounds add up, but that of a shot's file gives way to one that is written beside `scene`.
            is_named = layer is not layers[0] and not layer.path
            if node.audio and not (is_named and following and "audio" in following.data):
                self._add_audio(layer, node, number)

        if (
            number == 0
            and not self._faults  # or an earlier shot may have failed
            and isinstance(values.pop("transition", None), OverlapNode)
            and origins["transition"].path
        ):
            self._note(origins["transition"], [(("transition",), _NO_SHOT_BEFORE)])
        if values.get("duration") is None:
            self._note(shot, [((), 'missing key "duration"; give it to the shot, or at the top level')])
        if number == MAX_SHOTS:
            self._note(shot, [((), f"there are more shots than the limit of {MAX_SHOTS:,}")])
        if number <= MAX_SHOTS:
            self._shots.append(Document(SceneNode(**values), partial(_locate, origins, shot)))

    def _add_audio(self, layer: _Layer, node: SceneNode, number: int) -> None:
        """A layer's sound plays once, through all the shots that it is a layer of."""
        document = Document(SceneNode(audio=node.audio, seed=node.seed), partial(_locate, {}, layer))
        document, shots = self._audio.get(layer, (document, range(number, number)))
        self._audio[layer] = document, range(shots.start, number + 1)

    def _validated(self, layers: list[_Layer], params: Params) -> Iterator[tuple[_Layer, SceneNode]]:
        for index, layer in enumerate(layers):
            # A default that this shot replaces may need params that only other shots give.
            replaced = {name for above in layers[index + 1 :] for name in above.data} - _READ_IN_EVERY_LAYER
            data = {name: value for name, value in layer.data.items() if name not in replaced}
            if not layer.path and layer.shots():
                data.pop("shots", None)
            try:
                yield layer, self._composer.validate(layer.file, data, params, layer.trail, bool(layer.path))
            except ValidationFailure as failure:
                self._note(layer, failure.faults)

    def _note(self, layer: _Layer, faults: Sequence[Fault]) -> None:
        self._faults += [(layer.place(path), message) for path, message in faults]


def _locate(origins: dict[str | int, _Layer], shot: _Layer, faults: Sequence[Fault]) -> list[Problem]:
    placed = [((origins.get(path[0], shot) if path else shot).place(path), text) for path, text in faults]
    return shot.file.locate(placed)
