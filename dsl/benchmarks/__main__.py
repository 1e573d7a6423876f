"""`python -m benchmarks [NAME ...]`, from the `dsl` folder or with it on the path."""

from __future__ import annotations

import json
from pathlib import Path

import click

from benchmarks.ratios import RATIOS
from rulewright.files import write_atomically


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(RATIOS)))
@click.option("--out", type=click.Path(path_type=Path), default="build/bench.json")
def main(names: tuple[str, ...], out: Path) -> None:
    """Measure the ratios, or only those that are named."""
    results = {}
    for name in names or RATIOS:
        measure, target = RATIOS[name]
        ours, baseline = measure()
        results[name] = {"ours": ours, "baseline": baseline, "ratio": ours / baseline}
        verdict = "within" if ours / baseline <= target else "OVER"
        click.echo(
            f"{name:<11}{ours * 1e3:>11.4f} ms /{baseline * 1e3:>11.4f} ms = "
            f"{ours / baseline:.3f}, {verdict} the target of {target}"
        )
        write_atomically(out, json.dumps(results, indent=2) + "\n")


main()
