"""`render3d preview`: a scene or a model, live in the browser."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from render3d.cli.console import answer, say, show_notices
from render3d.cli.options import jobs_option, scene_options
from render3d.world.options import Options

if TYPE_CHECKING:
    from render3d.preview.project import State

SWITCH_SECONDS = 0.0005  # a load in the background holds up a picture for this long, at each of its steps

EXAMPLES = """\b
Examples:
  render3d preview scene.yaml
  render3d preview part.stl --ground
  render3d preview scene.yaml --port 8000 --no-open
"""


@click.command(epilog=EXAMPLES)
@click.argument("source", metavar="INPUT")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help="The port on 127.0.0.1; 0 is any.  [default: the first free one from 7330]",
)
@click.option("--no-open", is_flag=True, help="Print the address, but open no browser.")
@scene_options
@jobs_option
def preview(source: str, port: int | None, no_open: bool, options: Options, jobs: int | None) -> None:
    """Show a scene or a model in the browser: steer, scrub, and see each edit at once."""
    import sys
    import threading
    import webbrowser

    from render3d.preview.entrance import Entrance
    from render3d.preview.project import Project
    from render3d.preview.server import listen, serve

    show_notices(repeats=False)
    sys.setswitchinterval(SWITCH_SECONDS)
    project = Project(Path(source), options, jobs)
    sockets = listen(port)
    entrance = Entrance(sockets[0].getsockname()[1])
    answer(entrance.address)
    say(f"previewing {source}; press Ctrl-C to stop")
    if not no_open:  # some browsers return only when they are closed
        threading.Thread(target=webbrowser.open, args=[entrance.single_use_address()], daemon=True).start()
    said: tuple[str, ...] = ()

    def report(state: "State") -> None:
        nonlocal said
        lines = state.error.lines if state.error else ()
        if lines != said:
            say(*lines or [f"{source} loads again"])
        said = lines

    serve(project, sockets, entrance, report)
