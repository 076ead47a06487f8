"""The ground's reflection: the scene as a camera mirrored in the ground sees it, laid into the background."""

from dataclasses import replace

import numpy as np

from render3d.geometry.transforms import dot
from render3d.image.frame import Frame, Plane
from render3d.image.packing import packed_bytes, straightened, unpacked
from render3d.image.texture import Texture
from render3d.jit.lanes import LANE_NUMBERS, LANES, Lanes, floats, load, mask_bits, store
from render3d.jit.loader import run
from render3d.jit.records import Record, inline, pointer
from render3d.numeric.arrays import Bools, Floats
from render3d.post.cutting import above_ground
from render3d.post.request import Draw, FrameRequest
from render3d.primitives import Instances, is_shadow_catcher
from render3d.shading.vectors import largest, saturate
from render3d.snapshot import Camera, Ground, Snapshot

_NOTHING = Texture(np.zeros((1, 1, 4), np.uint8))
_OUTSHINES = 1.05  # times as bright as a pixel that the lamp covers but for one sample in sixteen


class Reflection(Record):
    # These three have rows of `stride` pixels, a multiple of LANES.
    mirrored: Lanes = pointer(np.int32)  # premultiplied
    depth: Lanes = pointer(np.float32)  # in units of the height at which it has faded
    background: Lanes = pointer(np.int32)  # straight; takes the result
    overexposure: Lanes = pointer(np.float32)  # three such planes, or none
    stride: int
    perspective: bool
    # The height of a point, in the same unit, is that of the eye plus what its pixel and its depth add.
    eye_height: float
    slopes: Lanes = inline(np.float32, 3)  # at depth 1: for each column, for each row, and at the first pixel
    depth_slope: float
    strength: float


def reflect_in_ground(request: FrameRequest, draw: Draw) -> Frame:
    snapshot, ground, camera = request.snapshot, request.snapshot.ground, request.snapshot.camera
    if ground is None or not ground.reflection or not _is_seen_from_above(ground, camera):
        return draw(request)
    mirrored = _mirrored(snapshot, ground)
    planes: list[Plane] = ["nearest", "overexposure"] if _glows(snapshot) else ["nearest"]
    image = draw(replace(request.part(0, 2), snapshot=mirrored, planes=frozenset(planes), premultiplied=True))
    background = _laid_over(snapshot.background, image, mirrored.camera, ground)
    frame = draw(replace(request.part(1, 2), snapshot=replace(snapshot, background=background)))
    # So that a lens blurs the mirror image too.
    if frame.nearest is not None and image.nearest is not None:
        shows = (background.pixels != snapshot.background.pixels).view(np.int32)[..., 0] != 0
        np.copyto(frame.nearest, image.nearest[::-1], where=shows & _is_ground(frame.nearest, camera, ground))
    return frame


def _mirrored(snapshot: Snapshot, ground: Ground) -> Snapshot:
    """Seen from below the ground. The camera is turned upside down, to stay right-handed."""
    camera, up, fog = snapshot.camera, ground.up, snapshot.fog
    position = camera.position - 2 * (dot(camera.position, up) - ground.height) * up
    axes = (camera.axes - 2 * dot(camera.axes, up)[:, None] * up) * np.array([[1], [-1], [1]])
    # The catcher does not show from below. With the same batches, both draws share their occlusion.
    primitives = snapshot.primitives
    if ground.height > ground.lowest:
        primitives = [
            part
            for batch in primitives
            for part in ([batch] if is_shadow_catcher(batch) else above_ground(batch, ground))
        ]
    if fog is not None and fog.bottom_color is not None:
        fog = replace(fog, color=fog.bottom_color, bottom_color=fog.color)
    camera = replace(camera, position=position, axes=axes, shift=(camera.shift[0], -camera.shift[1]))
    return replace(snapshot, camera=camera, primitives=primitives, fog=fog, background=_NOTHING)


def _glows(snapshot: Snapshot) -> bool:
    """Whether something is brighter than white, as its mirror image then is brighter too."""
    batches = (batch for batch in snapshot.primitives if isinstance(batch, Instances))
    return any(max(material.emissive) > 1 for batch in batches for material in batch.materials)


def _is_seen_from_above(ground: Ground, camera: Camera) -> bool:
    if camera.orthographic:
        return bool(dot(camera.axes[2], ground.up) <= 0)
    return bool(dot(camera.position, ground.up) > ground.height)


def _is_ground(depth: Floats, camera: Camera, ground: Ground) -> Bools:
    """For each pixel, whether it shows no more than a shadow."""
    right, up, ahead = dot(camera.axes, ground.up)
    sides = zip(depth.shape[::-1], camera.shift, strict=True)
    x, y = ((np.arange(count) + 0.5 - count / 2 - shift) / camera.zoom for count, shift in sides)
    rise = x / camera.stretch * right - y[:, None] * up
    height = depth * ahead + (rise if camera.orthographic else rise * depth)
    level = ground.height + 1e-3 * ground.fade - dot(camera.position, ground.up)
    flat: Bools = (depth == 0) | (height < level)
    return flat


def _laid_over(background: Texture, image: Frame, camera: Camera, ground: Ground) -> Texture:
    """Works only on the rectangle that the mirror image covers."""
    assert image.nearest is not None
    depth = (
        image.nearest if image.overexposure is None else _depth_of_light(image.nearest, image.overexposure)
    )
    layer, depth = image.color.view(np.int32)[::-1, :, 0], depth[::-1]
    if not len(rows := np.flatnonzero(layer.any(axis=1))):
        return background
    top, bottom = rows[0], rows[-1] + 1
    left, right = np.flatnonzero(layer[top:bottom].any(axis=0))[[0, -1]] + (0, 1)
    box, (height, width) = np.s_[top:bottom, left:right], layer.shape
    words = np.broadcast_to(
        np.ascontiguousarray(background.pixels).view(np.int32)[..., 0], layer.shape
    ).copy()

    across, down, ahead = dot(camera.axes, ground.up)
    pixel = 1 / camera.zoom / (ground.fade if camera.orthographic else 1)
    across, (right_shift, up_shift) = across / camera.stretch, camera.shift  # its picture is upside down
    corner = across * (left + 0.5 - width / 2 - right_shift) + down * (top + 0.5 - height / 2 + up_shift)
    with np.errstate(over="ignore"):
        parts = {"mirrored": layer[box], "background": words[box], "depth": floats(depth[box] / ground.fade)}
        arrays = {name: np.pad(each, ((0, 0), (0, (left - right) % LANES))) for name, each in parts.items()}
        if image.overexposure is not None:
            excess = image.overexposure[:, ::-1][:, top:bottom, left:right]
            arrays["overexposure"] = np.pad(excess, ((0, 0), (0, 0), (0, (left - right) % LANES)))
        fields = {
            "stride": arrays["depth"].shape[1],
            "perspective": not camera.orthographic,
            "eye_height": (dot(camera.position, ground.up) - ground.height) / ground.fade,
            "slopes": np.array([across, down, corner]) * pixel,
            "depth_slope": ahead,
            "strength": ground.reflection,
        }
        run(fade_reflection, Reflection.row(arrays | fields))
    words[box] = arrays["background"][:, : right - left]
    return Texture(words[..., None].view(np.uint8))


def _depth_of_light(depth: Floats, light: Floats) -> Floats:
    """Where a lamp shares a pixel with something nearer, the lamp's own, from the brightest neighbour."""
    peak, steps = light.max(axis=0), np.indices((3, 3)).reshape(2, -1) - 1
    rows, columns = np.nonzero(peak)
    around = (
        np.clip(rows[:, None] + steps[0], 0, len(peak) - 1),
        np.clip(columns[:, None] + steps[1], 0, peak.shape[1] - 1),
    )
    brightest = np.arange(len(rows)), peak[around].argmax(axis=1)
    shared, result = peak[around][brightest] > _OUTSHINES * peak[rows, columns], depth.copy()
    result[rows[shared], columns[shared]] = depth[around][brightest][shared]
    return result


def fade_reflection(job: Reflection) -> None:
    for at in range(0, len(job.mirrored), LANES):
        layer, depth = load(job.mirrored, at), load(job.depth, at)
        shows = (layer != 0) & (depth > 0)
        if not mask_bits(shows):
            continue
        x, y = floats(LANE_NUMBERS) + at % job.stride, floats(at // job.stride)
        rise = x * job.slopes[0] + y * job.slopes[1] + job.slopes[2]
        left = saturate(
            1 - (job.eye_height + depth * job.depth_slope + (rise * depth if job.perspective else rise))
        )
        weight = left * left * job.strength
        words = load(job.background, at)
        near, far = unpacked(layer), unpacked(words)
        if len(job.overexposure):
            bright = (
                _with_excess(job, near[0], at),
                _with_excess(job, near[1], len(job.depth) + at),
                _with_excess(job, near[2], 2 * len(job.depth) + at),
            )
            # As opaque as it is bright, like a glow, so that a transparent picture can hold it.
            cover = np.where(near[3] > 0, np.maximum(largest(bright), near[3]), 0)
            near = bright[0], bright[1], bright[2], cover
        alpha = np.minimum(near[3] * weight, 255)
        clear = (1 - alpha * (1 / 255)) * far[3] * (1 / 255)
        color = (
            np.minimum(near[0] * weight + far[0] * clear, 255),
            np.minimum(near[1] * weight + far[1] * clear, 255),
            np.minimum(near[2] * weight + far[2] * clear, 255),
            alpha + 255 * clear,
        )
        store(job.background, at, np.where(shows, packed_bytes(straightened(color)), words))


def _with_excess(job: Reflection, level: Lanes, at: int) -> Lanes:
    """A level past 255, taking sRGB to go as the square root of the light."""
    brighter: Lanes = np.sqrt(level * level + load(job.overexposure, at) * (255 * 255))
    return brighter
