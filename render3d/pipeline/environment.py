"""A snapshot's environment as the rasterizers take it: a sky, its suns as lights, and what occludes it."""

from collections.abc import Sequence

import numpy as np

from render3d.caching import bounded_cache
from render3d.frozen import frozen
from render3d.geometry.transforms import dot, transform_directions
from render3d.numeric.arrays import Floats
from render3d.pipeline.occluders.sets import Occluders, find_occluders
from render3d.pipeline.view import view_axes
from render3d.primitives import Instances, is_shadow_catcher
from render3d.shading.ibl.sky import Sky, sky_of
from render3d.snapshot import Environment, Light, Snapshot


@frozen()
class ViewEnvironment:
    source: Environment
    sky: Sky
    rotation: Floats  # (9,), from view space to the panorama's axes
    suns: Sequence[Light]
    occluders: Occluders | None
    floor: tuple[Floats, float] | None  # the up and the height of the floor or the ground

    @property
    def color(self) -> Floats:
        return self.source.color


def view_environment(
    snapshot: Snapshot, batches: Sequence[Instances], occluded: bool
) -> ViewEnvironment | None:
    """None if nothing in the frame would show it. Only a rasterizer that has reflections is `occluded`."""
    environment, ground = snapshot.environment, snapshot.ground
    if environment is None or not environment.color.any():
        return None
    lit = [each for batch in batches for each in batch.materials if each.shading != "unlit"]
    if not lit or (environment.only_reflected and not (occluded and any(each.pbr for each in lit))):
        return None
    # A catcher lies a little below its ground, and the more the farther the objects spread.
    catcher = next(filter(is_shadow_catcher, batches), None)
    floor = (ground.up, float(dot(catcher.matrix[0, :, 3], ground.up))) if ground and catcher else None
    occluders = None
    if occluded and not environment.only_reflected:
        up = environment.axes[1]
        solid = [batch for batch in batches if batch is not catcher]
        if solid:
            changing, may_have_floor = snapshot.changing.astype(np.intp).tobytes(), catcher is None
            occluders = _occluders(solid[0], changing, tuple(up.tolist()), may_have_floor, *solid[1:])
            floor = (up, occluders.floor_height) if occluders.floor else floor
    sky = sky_of(environment.panorama, occluders.floor if occluders else None)
    suns = [
        Light(
            "sun",
            sun.color * environment.color,
            -transform_directions(environment.axes.T, sun.toward),
            shadows=True,
            size=sun.size,
        )
        for sun in sky.suns
    ]
    rotation = transform_directions(view_axes(snapshot.camera), environment.axes).reshape(-1)
    return ViewEnvironment(environment, sky, rotation, suns, occluders, floor)


@bounded_cache(entries=2)
def _occluders(
    first: Instances, changing: bytes, up: tuple[float, ...], may_have_floor: bool, *others: Instances
) -> Occluders:
    """What stands still is the very same batch in every frame."""
    return find_occluders([first, *others], np.frombuffer(changing, np.intp), np.array(up), may_have_floor)
