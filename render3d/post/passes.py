"""The ordered list of post passes. A pass is imported only by a scene that uses it."""

from collections.abc import Iterator
from functools import partial

from render3d.image.frame import Frame
from render3d.post.overlays import draw_overlays
from render3d.post.request import Draw, FrameRequest, PostPass
from render3d.world.scene import Scene


def post_passes(scene: Scene, paths: int | None) -> Iterator[PostPass]:
    """The passes that a scene needs, in the order in which they work on a frame."""
    if scene.ground and scene.ground.reflects and scene.raster == "depth":
        from render3d.post.reflection import reflect_in_ground

        yield reflect_in_ground
    if scene.foggy:
        from render3d.post.fog import fade_into_background

        yield fade_into_background
    if scene.raster == "depth":
        yield partial(_depth_of_field, far_background=scene.shows_environment)
    if scene.motion_blurred:
        from render3d.post.motion.blur import blur_motion

        yield partial(
            blur_motion,
            duration=scene.time_of(scene.frame_count),
            loop=scene.loop,
            # A picture must stay sharp where it shows through fog or a shadow.
            may_smear=scene.raster == "depth" and not scene.shows_picture,
            far_background=scene.shows_environment,
            paths=paths if scene.raster == "depth" else None,
        )
    if scene.graph.hierarchy.can_fade:
        from render3d.post.fading import fade_groups

        yield fade_groups
    if scene.trails:
        from render3d.post.trails.trails import Trails

        yield Trails(scene, scene.trails)
    if scene.raster == "depth":
        yield _bloom
    yield draw_overlays


def _depth_of_field(request: FrameRequest, draw: Draw, far_background: bool) -> Frame:
    if not request.snapshot.camera.aperture:
        return draw(request)
    from render3d.post.defocus.blur import defocus

    return defocus(request, draw, far_background)


def _bloom(request: FrameRequest, draw: Draw) -> Frame:
    if not request.snapshot.bloom:
        return draw(request)
    from render3d.post.bloom import add_bloom

    return add_bloom(request, draw)


def history_frames(scene: Scene) -> int:
    """How many earlier frames must go through the passes before a frame is right."""
    if not scene.trails:
        return 0
    from render3d.post.trails.trails import trail_frames

    return trail_frames(scene)


def with_post_passes(scene: Scene, draw: Draw, paths: int | None) -> Draw:
    """`draw`, followed by the scene's passes. `paths` are those of photo quality."""
    for post_pass in post_passes(scene, paths):
        draw = partial(post_pass, draw=draw)
    return draw
