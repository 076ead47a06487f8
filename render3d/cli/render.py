"""`render3d render`: one scene or model to one output."""

import os
import time
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from render3d.cli.console import counted, say
from render3d.cli.options import byte_count, frame_options, jobs_option, scene_options, views_option
from render3d.cli.progress import Progress
from render3d.limits import MAX_SHEET_FRAMES
from render3d.output.targets import FORMATS, Target, parse_target
from render3d.world.options import Moment, Options, Selection

if TYPE_CHECKING:
    from render3d.world.scene import Scene

DEFAULT_FOLDER = Path("outputs")

EXAMPLES = """\b
Examples:
  render3d render scene.yaml
  render3d render scene.yaml -o loop.gif --size 640x360 --fps 25
  render3d render scene.yaml -o frames/ --frames 0:30
  render3d render scene.yaml --frame 45 --set camera.fov=30 --watch
  render3d render scene.yaml --sheet 12
  render3d render scene.yaml -o loop.gif --max-size 2MB
  render3d render part.stl -o part.png --view iso --background transparent
  render3d render part.stl --views front,top,iso
  render3d render fox.glb --turntable 4 -o fox.mp4
"""


@click.command(epilog=EXAMPLES)
@click.argument("source", metavar="INPUT")
@click.option(
    "-o",
    "--output",
    metavar="OUT",
    help="A .png, .jpg, .mp4, .gif, .webm, .mov, .webp, .apng or .npz file; or a folder (frames/) or pattern "
    "(frames/%04d.png) for a PNG sequence.  [default: outputs/NAME.png or outputs/NAME.mp4]",
)
@frame_options
@click.option(
    "--sheet",
    type=click.IntRange(1, MAX_SHEET_FRAMES),
    metavar="N",
    help="N evenly spaced frames in one picture.",
)
@click.option(
    "--max-size",
    type=byte_count,
    metavar="BYTES",
    help="The best GIF, WebP, MP4 or WebM that fits, as in 2MB.",
)
@views_option
@scene_options
@jobs_option
@click.option("--force", is_flag=True, help="Replace even a file that is not an earlier render of INPUT.")
@click.option("--watch", is_flag=True, help="Render again whenever the scene or one of its files changes.")
def render(
    source: str,
    output: str | None,
    frames: Selection,
    sheet: int | None,
    max_size: int | None,
    options: Options,
    jobs: int | None,
    force: bool,
    watch: bool,
) -> None:
    """Render a scene or a model file to a picture or a video."""
    if sheet and max_size:
        raise click.UsageError("give either --sheet or --max-size")
    named_target = None if output is None else parse_target(output)

    from render3d.api import describe_clip, frame_numbers, write_frames
    from render3d.output.ownership import Owner, path_from
    from render3d.render.renderer import Renderer, frame_source
    from render3d.world.loading import load_scene

    def write(scene: "Scene") -> None:
        started = time.monotonic()
        is_video = scene.animated and not sheet and not isinstance(frames, int | Moment)
        suffix = "mp4" if is_video else "png"
        stem = scene.name + ("-sheet" if sheet else "-views" if options.views else "")
        usual = Target(DEFAULT_FOLDER / f"{stem}.{suffix}", suffix, force=False)
        target = named_target or usual
        if _has_default_name(target.path, scene.name):
            target = replace(target, owner=Owner("render", path_from(DEFAULT_FOLDER, Path(source))))
        target = replace(target, force=target.force or force)
        _check_format(target, sheet, max_size)
        if options.views and FORMATS[target.format].passes:
            raise click.UsageError("--views makes pictures; for the arrays of one side, give --view")
        renderer = frame_source(scene, jobs=jobs)
        numbers = frame_numbers(renderer, frames, None if sheet else target)
        with Progress(target.path.name, "frames") as progress:
            if isinstance(renderer, Renderer) and len(numbers) == 1 and not max_size:
                renderer.progress = progress.show_share
            if sheet:
                from render3d.render.overview import evenly_spaced
                from render3d.render.sheets import FrameSheet

                written = len(shown := evenly_spaced(numbers, sheet))
                write_frames(FrameSheet(renderer, shown, progress), [target], range(1), jobs)
            elif max_size:
                from render3d.output.fitting import write_fitted

                clip = describe_clip(renderer, numbers, jobs)
                written = write_fitted(clip, target, renderer.draw, max_size, progress)
            else:
                written = write_frames(renderer, [target], numbers, jobs, progress)
        say(f"wrote {target.path} ({counted(written, 'frame')}, {time.monotonic() - started:.1f} s)")

    if watch:
        from render3d.cli.watch import watch_scene

        watch_scene(Path(source), lambda: load_scene(source, options), write)
    else:
        write(load_scene(source, options))


def _has_default_name(path: Path, name: str) -> bool:
    """Whether a render without `-o` may come to replace this file, which then needs a seal."""
    endings = (".png", ".mp4", "-sheet.png", "-views.png", "-views.mp4")
    is_in_folder = os.path.realpath(path.parent) == os.path.realpath(DEFAULT_FOLDER)
    return is_in_folder and path.name in (name + each for each in endings)


def _check_format(target: Target, sheet: int | None, max_size: int | None) -> None:
    if sheet and not target.holds_one_frame:
        raise click.UsageError("--sheet makes one picture; give -o a name such as sheet.png or sheet.jpg")
    if max_size and target.format not in ("gif", "webp", "mp4", "webm"):
        raise click.UsageError("--max-size fits a .gif, .webp, .mp4 or .webm file; name one with -o")
