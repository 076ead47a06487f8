"""The sheen BRDF of glTF: the "Charlie" distribution with Ashikhmin's visibility. For arrays and lanes."""

import numpy as np

from render3d.numeric.arrays import Floats
from render3d.numeric.elementary import power

_SMOOTHEST = 0.2  # below it the lobe is a line along the outline, thinner than a pixel


def sheen_brdf(halfway_cosine: Floats, light_cosine: Floats, eye_cosine: Floats, roughness: Floats) -> Floats:
    """Pi times the usual value, as in `microfacet.py`."""
    roughness = np.maximum(roughness, _SMOOTHEST)
    exponent = 1 / (roughness * roughness)
    distribution = (1 + 0.5 * exponent) * power(1 - halfway_cosine * halfway_cosine, 0.5 * exponent)
    return distribution * 0.25 / np.maximum(light_cosine + eye_cosine - light_cosine * eye_cosine, 1e-3)
