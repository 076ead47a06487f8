"""The GGX microfacet BRDF of glTF, for arrays and lanes alike.

`alpha` is the square of the roughness. Values are pi times the usual ones, since a light of strength 1 shows
a matte colour as written.
"""

import numpy as np

from render3d.numeric.arrays import Floats
from render3d.shading.vectors import (
    Vector,
    added,
    cross,
    dot,
    mixed,
    saturate,
    scaled,
    splat,
    subtracted,
    unit_vector,
)

SMALLEST_ALPHA = 0.002  # a sharper highlight falls between pixels, and past float32's precision


def schlick_weight(cosine: Floats) -> Floats:
    """How far the Fresnel reflectance has gone from its value head on toward its value at a grazing angle."""
    rest = saturate(1 - cosine)
    return (rest * rest) * (rest * rest) * rest


def fresnel_weight(cosine: Floats) -> Floats:
    """The same by Fresnel's own equations, for an ior of 1.5. Schlick's is up to a fifth too dark."""
    outer = saturate(cosine)
    inner = np.sqrt(1.25 + outer * outer)
    across, along = (outer - inner) / (outer + inner), (2.25 * outer - inner) / (2.25 * outer + inner)
    return (across * across + along * along - 0.08) * (0.5 / 0.96)


def reflectance_of_ior(ior: Floats, outside: Floats | float) -> Floats:
    root = (ior - outside) / (ior + outside)
    return root * root


def mirrored(to_eye: Vector, normal: Vector) -> Vector:
    return subtracted(scaled(normal, 2 * dot(normal, to_eye)), to_eye)


def filtered_alpha(roughness: Floats, variance: Floats) -> Floats:
    """Widened by the variance of the normal within a pixel, so that highlights do not sparkle."""
    alpha = roughness * roughness
    return np.sqrt(np.minimum(np.maximum(alpha * alpha + variance, SMALLEST_ALPHA * SMALLEST_ALPHA), 1))


def bent_normal(
    normal: Vector, tangent: Vector, to_eye: Vector, strength: Floats, roughness: Floats
) -> Vector:
    """The normal by which an anisotropic surface mirrors the environment, stretching it along the tangent."""
    bitangent = cross(normal, tangent)
    bent = unit_vector(subtracted(to_eye, scaled(bitangent, dot(to_eye, bitangent))))
    kept = 1 - strength * (1 - roughness)
    return unit_vector(mixed(bent, normal, (kept * kept) * (kept * kept)))


def ggx_distribution(halfway_cosine: Floats, alpha: Floats) -> Floats:
    width = alpha * alpha
    spread = np.maximum(1 - halfway_cosine * halfway_cosine, 0) * (1 - width) + width
    return width / (spread * spread)


def ggx_visibility(light_cosine: Floats, eye_cosine: Floats, alpha: Floats) -> Floats:
    """Smith's height-correlated masking and shadowing, over 4 times both cosines."""
    width = alpha * alpha
    masking = light_cosine * np.sqrt(eye_cosine * eye_cosine * (1 - width) + width)
    return 0.5 / (masking + eye_cosine * np.sqrt(light_cosine * light_cosine * (1 - width) + width))


def anisotropic_ggx(halfway: Vector, light: Vector, eye: Vector, along: Floats, across: Floats) -> Floats:
    """Distribution times visibility. Vectors are in (tangent, bitangent, normal), with an alpha for each."""
    masking = light[2] * _squeezed_length(eye, along, across) + eye[2] * _squeezed_length(
        light, along, across
    )
    return 0.5 / (_inverse_distribution(halfway, along, across) * masking)


def visible_normal_density(halfway: Vector, eye: Vector, along: Floats, across: Floats) -> Floats:
    """Of the direction that is mirrored in a microfacet from `sampling.visible_normal`."""
    return 0.5 / (
        _inverse_distribution(halfway, along, across) * (eye[2] + _squeezed_length(eye, along, across))
    )


def stretched_alpha(alpha: Floats, anisotropy: Floats) -> Floats:
    """Along the tangent."""
    return alpha + (1 - alpha) * anisotropy * anisotropy


def _inverse_distribution(halfway: Vector, along: Floats, across: Floats) -> Floats:
    stretched = halfway[0] / along, halfway[1] / across, halfway[2]
    spread = dot(stretched, stretched)
    return along * across * spread * spread


def _squeezed_length(direction: Vector, along: Floats, across: Floats) -> Floats:
    squeezed = direction[0] * along, direction[1] * across, direction[2]
    return np.sqrt(dot(squeezed, squeezed))


def representative_direction(toward: Vector, radius: Floats, reflection: Vector) -> Vector:
    """The direction of the point of a round light that is nearest to the mirrored ray.

    Shading that one point shows the light's own shape in a polished surface. `radius` is a tangent.
    """
    aside = subtracted(scaled(reflection, 1 / np.maximum(dot(reflection, toward), 1e-3)), toward)
    return unit_vector(added(toward, scaled(aside, saturate(radius / np.sqrt(dot(aside, aside) + 1e-12)))))


def round_light_share(alpha: Floats, radius: Floats) -> Floats:
    """Scales a highlight that `representative_direction` has widened back to the energy that it had."""
    half = 0.5 * radius
    return alpha * alpha / (alpha * (alpha + half * (np.pi / 2)) + half * half)


def dominant_direction(normal: Vector, reflection: Vector, alpha: Floats) -> Vector:
    """The middle of the lobe, which leans toward the normal on a rough surface. It is not of unit length."""
    share = (1 - alpha) * (np.sqrt(saturate(1 - alpha)) + alpha)
    return added(normal, scaled(subtracted(reflection, normal), share))


def specular_albedo(head_on: Vector, grazing: Floats, scale: Floats, bias: Floats) -> tuple[Vector, Vector]:
    """The share of all light that the lobe reflects, and the factor in it that restores multiple bounces.

    `scale` and `bias` are from `albedo_tables.ggx_albedo`. Without the factor, a rough metal would lose up to
    two thirds of its light.
    """
    once = added(scaled(head_on, scale), splat(grazing * bias))
    gain = added(splat(np.full_like(scale, 1)), scaled(head_on, 1 / (scale + bias) - 1))
    return (once[0] * gain[0], once[1] * gain[1], once[2] * gain[2]), gain
