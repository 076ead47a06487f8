"""The ordered list of post passes. A pass is imported only by a scene that uses it."""

from collections.abc import Iterator
from functools import partial

from render3d.post.overlays import draw_overlays
from render3d.post.request import Draw, PostPass
from render3d.world.scene import Scene


def post_passes(scene: Scene) -> Iterator[PostPass]:
    """The passes that a scene needs, in the order in which they work on a frame."""
    if scene.ground and scene.ground.reflects and scene.raster == "depth":
        from render3d.post.reflection import GroundReflection

        yield GroundReflection(scene.ground.lowest)
    if scene.foggy:
        from render3d.post.fog import fade_into_background

        yield fade_into_background
    if scene.trails:
        from render3d.post.trails import Trails

        yield Trails(scene.trails * float(scene.fps), compiled=scene.raster == "depth")
    yield draw_overlays


def history_frames(scene: Scene) -> int:
    """How many earlier frames must go through the passes before a frame is right."""
    if not scene.trails:
        return 0
    from render3d.post.trails import trail_frames

    # In a loop, a frame's earlier showings are fainter than its last.
    return min(trail_frames(scene.trails * float(scene.fps)), scene.frame_count)


def with_post_passes(scene: Scene, draw: Draw) -> Draw:
    """`draw`, followed by the scene's passes."""
    for post_pass in post_passes(scene):
        draw = partial(post_pass, draw=draw)
    return draw
