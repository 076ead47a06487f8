"""The files of one scene, each read once."""

from collections.abc import Callable, Hashable, Set
from functools import cached_property, partial
from logging import LogRecord
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from render3d.errors import AssetError, log, logged
from render3d.image.panorama import Panorama
from render3d.image.reading import animation_profile, claimed_pixels
from render3d.image.texture import Texture, VaryingTexture
from render3d.limits import MAX_IMAGE_PIXELS, MAX_SCENE_IMAGE_PIXELS
from render3d.models.files import TextureBudget
from render3d.models.model import Model
from render3d.models.reading import MODEL_SUFFIXES, Strictness, claimed_texture_pixels, read_model
from render3d.scene.reading.memory import InMemory
from render3d.world.recent_files import recent_panorama, recent_texture

T = TypeVar("T")

_DRAWING_SUFFIXES = (".svg", ".svgz")
_VIDEO_SUFFIXES = (".mp4", ".m4v", ".mov", ".webm", ".mkv")
_DRAWING_FONT = Path(__file__).parents[1] / "typography" / "fonts" / "Inter-SemiBold.otf"


class _Reading(NamedTuple):
    """What was made of some files, and what was said of them."""

    value: Any
    files: tuple[Path, ...]
    notices: list[LogRecord]


class Assets:
    """A cache of the textures and models of one scene, and a record of the files that it depends on."""

    def __init__(self) -> None:
        self._files: dict[Path, None] = {}
        self._readings: dict[Hashable, _Reading] = {}
        self._earlier: dict[Hashable, _Reading] = {}
        self._textures: dict[tuple[Path, bool], Texture | str] = {}  # or why it could not be read
        self._expected: tuple[Path, ...] = ()
        self._models: dict[tuple[Path, str | int | None], Model] = {}
        self._budget = TextureBudget()
        self.compiled = True  # the scene is drawn by kernels, so one may convert its videos too
        self.varying: dict[Path, VaryingTexture] = {}  # the drawings and moving images among the textures
        self.missing: list[Path] = []  # what models name and can do without

    @property
    def files(self) -> tuple[Path, ...]:
        """Every file read or tried so far, and then the others that the scene names and so needs."""
        return tuple(self._files | dict.fromkeys(self._expected))

    @property
    def models(self) -> dict[tuple[Path, str | int | None], Model]:
        """Every model read so far, by its file and variant."""
        return dict(self._models)

    def for_reloading(self, changed: Set[Path] = frozenset()) -> "Assets":
        """New assets, which take from these what they need of the files that have not `changed`."""
        other = Assets()
        other._earlier = {key: each for key, each in self._readings.items() if changed.isdisjoint(each.files)}
        return other

    def once(self, kind: Hashable, paths: tuple[Path, ...], read: Callable[[], T]) -> T:
        """What `read` makes of these files, which are recorded. It runs once for each `kind` of result."""
        self.record(*paths)
        if (key := (kind, paths)) in self._earlier:
            self._readings[key] = self._earlier.pop(key)
            for notice in self._readings[key].notices:
                log.handle(notice)
        if key not in self._readings:
            with logged() as notices:
                value = read()
            more = (*value.files, *value.missing) if isinstance(value, Model) else ()
            self._readings[key] = _Reading(value, (*paths, *more), notices)
        found: T = self._readings[key].value
        return found

    def record(self, *paths: Path) -> None:
        """Note files that the picture depends on. Call it before reading them, since that may fail."""
        self._files.update(dict.fromkeys(path for path in paths if not isinstance(path, InMemory)))

    def expect(self, paths: tuple[Path, ...]) -> None:
        """Announce every file that the scene names before the first is read, to check their total size."""
        self._expected = paths
        if len(models := [path for path in paths if path.suffix.lower() in MODEL_SUFFIXES]) > 1:
            self._budget = TextureBudget(partial(claimed_texture_pixels, models))

    def texture(self, path: Path, stored: bool = False) -> Texture:
        """An image in sRGB or, for data such as normals, with its `stored` values whatever its profile."""
        if (path, stored) not in self._textures:
            self.record(path)
            self._textures[path, stored] = self._read_texture(path, stored)
        if isinstance(found := self._textures[path, stored], str):
            raise AssetError(found)
        return found

    def panorama(self, path: Path) -> Panorama:
        if isinstance(path, InMemory):
            from render3d.image.panorama_files import panorama_of

            return panorama_of(path.value)
        self.record(path)
        return recent_panorama(path)

    def model(self, path: Path, strict: Strictness, variant: str | int | None = None) -> Model:
        if isinstance(path, InMemory) and (path, variant) not in self._models:
            from render3d.models.trimesh_objects import read_trimesh

            self._models[path, variant] = read_trimesh(path.value, path)
        if (path, variant) not in self._models:
            try:
                read = partial(read_model, path, strict, self._budget, variant)
                model = self._models[path, variant] = self.once(("model", variant), (path,), read)
            except AssetError as error:
                self.record(*error.files)
                raise
            self.record(*model.files)
            self.missing += model.missing
        return self._models[path, variant]

    @cached_property
    def _claimed_pixels(self) -> int:
        """The pixels of all the scene's images by their headers, so that too many are refused undecoded."""
        total = 0
        for path in self._expected:
            if path.suffix.lower() not in MODEL_SUFFIXES:
                try:
                    total += claimed_pixels(path)
                except AssetError:  # its own key will say so
                    total += MAX_IMAGE_PIXELS
        return total

    def _read_texture(self, path: Path, stored: bool) -> Texture | str:
        could_pass_limit = len(self._expected) * MAX_IMAGE_PIXELS > MAX_SCENE_IMAGE_PIXELS
        if could_pass_limit and self._claimed_pixels > MAX_SCENE_IMAGE_PIXELS:
            return f"the scene's images pass the limit of {MAX_SCENE_IMAGE_PIXELS:,} pixels together"
        try:
            read = partial(_read_any_image, path, stored, self.compiled)
            texture = self.once(("texture", stored, self.compiled), (path,), read)
        except AssetError as error:
            return str(error)
        if isinstance(texture, VaryingTexture):
            self.varying[path] = texture
        return texture


def _read_any_image(path: Path, stored: bool, compiled: bool) -> Texture:
    if isinstance(path, InMemory):
        from render3d.image.arrays import pixels_of

        return Texture(pixels_of(path.value))
    if path.suffix.lower() in _DRAWING_SUFFIXES:
        from render3d.image.svg.document import read_drawing
        from render3d.image.svg.raster import vector_texture

        return vector_texture(read_drawing(path), _DRAWING_FONT)
    if path.suffix.lower() in _VIDEO_SUFFIXES:
        from render3d.image.moving.playback import moving_texture
        from render3d.image.moving.video import Video

        return moving_texture(Video(path, compiled))
    if profile := animation_profile(path, stored):
        from render3d.image.moving.animations import Animation
        from render3d.image.moving.playback import moving_texture

        return moving_texture(Animation(path, profile))
    return recent_texture(path, stored)
