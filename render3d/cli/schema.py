"""`render3d schema`: the JSON Schema of scene files."""

import json

import click

from render3d.cli.console import answer

EXAMPLES = """\b
Examples:
  render3d schema > scene.schema.json
Then begin a YAML scene with:
  # yaml-language-server: $schema=scene.schema.json
"""


@click.command(epilog=EXAMPLES)
def schema() -> None:
    """Print the JSON Schema of scenes, for editor completion."""
    from render3d.scene.json_schema import json_schema

    answer(*json.dumps(json_schema(), indent=2).splitlines())
