"""Whether two sides drew the same picture."""

from collections.abc import Iterable

import numpy as np

from benchmarks.results import Check
from render3d.numeric.arrays import Bools, Pixels

# Two rasterizers differ at edges and in how they filter a reduced texture, and nowhere else.
MOST_MEAN_ERROR = 2.5  # levels, over what is drawn
FAR_OFF, MOST_FAR_OFF = 32, 0.01  # levels, and the share of drawn pixels that may differ by more
LEAST_OVERLAP = 0.95
_BACKGROUND_NOISE = 10  # levels that a lossy format may add to a flat colour


def same_picture(ours: Pixels, theirs: Pixels, background: tuple[int, int, int]) -> Check:
    """For sides with the same shading. Empty background does not count, so it cannot dilute a difference."""
    if ours.shape[:2] != theirs.shape[:2]:
        return Check(False, "sizes differ")
    drawn = (ours[..., :3] != background).any(axis=2) | (theirs[..., :3] != background).any(axis=2)
    if not drawn.any():
        return Check(False, "nothing is drawn")
    errors = np.abs(ours[drawn, :3].astype(int) - theirs[drawn, :3])
    mean, far_off = errors.mean(), (errors.max(axis=1) > FAR_OFF).mean()
    passed = bool(mean <= MOST_MEAN_ERROR and far_off <= MOST_FAR_OFF)
    return Check(passed, f"mean error {mean:.2f} levels, {far_off:.2%} far off")


def same_outlines(pairs: Iterable[tuple[Pixels, Pixels]]) -> Check:
    """For sides that each bring their own lights, on a flat background. The worst pair counts."""
    overlaps = []
    for ours, theirs in pairs:
        if ours.shape[:2] != theirs.shape[:2]:
            return Check(False, "sizes differ")
        a, b = _silhouette(ours), _silhouette(theirs)
        overlaps.append((a & b).sum() / max((a | b).sum(), 1))
    worst = min(overlaps, default=0)
    return Check(bool(worst >= LEAST_OVERLAP), f"silhouettes overlap {worst:.1%}")


def _silhouette(picture: Pixels) -> Bools:
    colors = picture[..., :3].astype(int)
    drawn: Bools = np.abs(colors - colors[0, 0]).max(axis=2) > _BACKGROUND_NOISE
    return drawn
