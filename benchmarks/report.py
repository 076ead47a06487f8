"""`python -m benchmarks.report FILE.json`"""

from pathlib import Path

import click

from benchmarks.chart import chart
from benchmarks.results import Record
from benchmarks.tables import results_table, survey_table


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--svg", type=click.Path(path_type=Path), help="Where the chart goes.  [default: beside FILE]")
def main(file: Path, svg: Path | None) -> None:
    """Print saved results as Markdown, and draw their chart."""
    record = Record.read(file)
    print("; ".join(f"{name}: {value}" for name, value in record.machine.items()), end="\n\n")
    print(results_table(record.results.values()))
    if record.survey:
        print(f"\n{survey_table(record.survey)}")
    measured = [result for result in record.results.values() if not result.quick]
    (svg or file.with_suffix(".svg")).write_text(chart(measured))


if __name__ == "__main__":
    main()
