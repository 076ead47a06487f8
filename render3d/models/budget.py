"""The limit on textures that all the models of a scene share."""

from collections.abc import Callable
from functools import cache

from render3d.limits import MAX_MODEL_TEXTURE_PIXELS
from render3d.models.checks import check_count

_QUICKLY_DECODED = 2**25  # pixels; with fewer, it is not worth reading every model twice


class TextureBudget:
    """`foresee` adds up what all the models claim, so that too much is refused before it is decoded."""

    def __init__(self, foresee: Callable[[], int] = lambda: 0) -> None:
        self.spent = 0
        self._foreseen = cache(foresee)

    def spend(self, pixels: int) -> None:
        self.spent += pixels
        total = max(self.spent, self._foreseen()) if self.spent > _QUICKLY_DECODED else self.spent
        check_count(total, MAX_MODEL_TEXTURE_PIXELS, "pixels of textures")
