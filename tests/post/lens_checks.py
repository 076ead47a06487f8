"""What the tests of bloom, depth of field and motion blur share."""

import numpy as np
from PIL import Image

from tests.raster.drawing import assert_near

DARK = {"lights": [], "tone": "none"}


def lamp(strength, color="white"):
    return {"color": "black", "emissive": color, "emissive_strength": strength}


def assert_laid_over_matches(render, levels=2):
    """`render` takes a background."""
    above = Image.fromarray(render("transparent").astype(np.uint8))
    assert len(np.unique(np.asarray(above)[..., 3])) > 10
    for under in ("white", "#205080"):
        laid = Image.alpha_composite(Image.new("RGBA", above.size, under), above)
        assert_near(np.asarray(laid, int), render(under), levels)
