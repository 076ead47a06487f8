"""`render3d compare`: two images, animations or folders."""

import json

import click

from render3d.cli.console import answer
from render3d.cli.options import jobs_option
from render3d.cli.tolerances import tolerance_options
from render3d.compare.tolerance import Tolerance

EXAMPLES = """\b
Examples:
  render3d compare before.png after.png --diff diff.png
  render3d compare old-frames/ new-frames/ --diff diffs/
  render3d compare a.gif b.gif --json
  render3d compare a.png b.png --perceptual 0.1 --ignore 0,0,200,40
"""


@click.command(epilog=EXAMPLES)
@click.argument("expected")
@click.argument("actual")
@tolerance_options
@click.option(
    "--diff",
    metavar="FILE",
    help="Draw the worst difference in this .png file, or each file's in this folder (diffs/).",
)
@click.option("--force", is_flag=True, help="Let --diff replace a file that is not an earlier diff.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as one JSON object.")
@jobs_option
def compare(
    expected: str,
    actual: str,
    tolerance: Tolerance,
    diff: str | None,
    force: bool,
    as_json: bool,
    jobs: int | None,
) -> int:
    """Compare two images, two animations or two folders of them.

    The comparison is exact unless an option loosens it. A difference gives exit status 1.
    """
    from render3d.compare.comparing import compare_images

    result = compare_images(
        expected,
        actual,
        tolerance=tolerance.levels,
        max_pixels=tolerance.max_pixels,
        perceptual=tolerance.perceptual,
        ignore=tolerance.ignore,
        diff=diff,
        force=force,
        jobs=jobs,
    )
    if as_json:
        answer(json.dumps(result.as_json()))
    else:
        failed = [part for part in result.files if not part.match]
        for part in failed:
            answer(f"{part.name}: {part}")
        answer(f"{'match' if result.match else 'different'}: {result}")
    return 0 if result.match else 1
