"""`render3d check`: validate scenes and their files without drawing."""

import click

from render3d.cli.console import answer, counted, say
from render3d.cli.options import scene_options
from render3d.errors import Render3dError
from render3d.world.options import Options

EXAMPLES = """\b
Examples:
  render3d check scene.yaml
  render3d check scenes/*.yaml models/*.glb --strict
"""


@click.command(epilog=EXAMPLES)
@click.argument("sources", metavar="SCENE...", nargs=-1, required=True)
@scene_options
def check(sources: tuple[str, ...], options: Options) -> None:
    """Validate scenes and their files without drawing."""
    from render3d.world.loading import load_scene

    failures = 0
    for source in sources:
        try:
            scene = load_scene(source, options)
            scene.verify_videos()
        except Render3dError as error:
            say(error)
            failures += 1
        else:
            width, height = scene.size
            answer(f"{source}: ok, {width}x{height}, {counted(scene.frame_count, 'frame')}")
    if failures:
        raise click.exceptions.Exit(2)
