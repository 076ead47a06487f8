"""The files of one scene, each read once."""

from pathlib import Path

from render3d.errors import AssetError
from render3d.geometry.images import read_image
from render3d.geometry.material import Texture
from render3d.models.model import Model
from render3d.models.reading import read_model

MAX_TEXTURE_PIXELS = 300_000_000  # of all the images that a scene file names


class Assets:
    def __init__(self) -> None:
        self._files: dict[Path, None] = {}
        self._textures: dict[Path, Texture | str] = {}  # or why it could not be read
        self._pixels = 0
        self._models: dict[Path, Model] = {}

    @property
    def files(self) -> tuple[Path, ...]:
        """Every file read or tried so far."""
        return tuple(self._files)

    def record(self, *paths: Path) -> None:
        """Note files that the picture depends on. Call it before reading them, since that may fail."""
        self._files.update(dict.fromkeys(paths))

    def texture(self, path: Path) -> Texture:
        if path not in self._textures:
            self.record(path)
            self._textures[path] = self._read_texture(path)
        if isinstance(found := self._textures[path], str):
            raise AssetError(found)
        return found

    def model(self, path: Path, strict: bool) -> Model:
        if path not in self._models:
            self.record(path)
            self._models[path] = read_model(path, strict)
            self.record(*self._models[path].files)
        return self._models[path]

    def _read_texture(self, path: Path) -> Texture | str:
        if self._pixels <= MAX_TEXTURE_PIXELS:
            try:
                pixels = read_image(path)
            except AssetError as error:
                return str(error)
            self._pixels += pixels.shape[0] * pixels.shape[1]
            if self._pixels <= MAX_TEXTURE_PIXELS:
                return Texture(pixels)
        return f"the scene's images pass the limit of {MAX_TEXTURE_PIXELS:,} pixels together"
