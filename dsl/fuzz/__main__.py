"""Runs one target under atheris, keeping its corpus and its findings in `build/fuzz/`."""

from __future__ import annotations

import gc
import os
import sys
import time
from hashlib import sha256
from importlib import import_module
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from types import FunctionType

import atheris
import click

from fuzz.harness import ROOT, Findings, Target

_LONGEST = 60_000
_GUIDES = {
    "parser": ("syntax", "compiler", "runtime"),
    "notation": ("syntax", "runtime", "probability"),
    "importers": ("importers",),
    "saves": ("api", "runtime"),
}
"""The packages whose coverage guides each target."""
_UNGUIDED = ("tree", "build", "declare", "fingerprint", "headers", "order", "symbols", "wordings")
"""Modules that do much the same for every input, so that watching them only costs time."""


def _instrument(packages: tuple[str, ...]) -> None:
    """Done after loading, so that compiling a base pack is not slowed."""
    prefixes = tuple(f"rulewright.{package}." for package in packages)
    for found in gc.get_objects():
        if type(found) is FunctionType and str(found.__module__).startswith(prefixes):
            file = Path(found.__code__.co_filename)
            if file.suffix == ".py" and file.stem not in _UNGUIDED:
                atheris.instrument_func(found)
    gc.freeze()


@click.command()
@click.argument("name", type=click.Choice(list(_GUIDES)))
@click.argument("inputs", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--minutes", default=10.0, help="How long to run.")
def main(name: str, inputs: tuple[Path, ...], minutes: float) -> None:
    """Fuzz a target, or with INPUTS, try only those."""
    scratch, folder = TemporaryDirectory(), ROOT / "build" / "fuzz" / name
    target: Target = import_module(f"fuzz.{name}").Target(Path(scratch.name))
    if inputs:
        for file in inputs:
            click.echo(f"{file}: {target.check(file.read_bytes())}")
        return
    corpus, findings = folder / "corpus", Findings(target, folder / "findings")
    corpus.mkdir(parents=True, exist_ok=True)
    for seed in target.seeds():
        (corpus / sha256(seed).hexdigest()[:16]).write_bytes(seed)
    if name == "parser":  # Every input would leave its files in the user's cache.
        os.environ["RULEWRIGHT_CACHE"] = str(Path(scratch.name) / "cache")
    _instrument(_GUIDES[name])
    start, processor = time.monotonic(), time.process_time()

    def mutate(data: bytes, most: int, seed: int) -> bytes:
        random = Random(seed)
        if random.random() < 0.1:
            return bytes(atheris.Mutate(data, min(most, len(data) + 50)))
        return target.mutate(data, random)[:most]

    def run(data: bytes) -> None:
        findings.run(data)
        if time.monotonic() - start > minutes * 60:
            outcomes = ", ".join(f"{n:,} {what}" for what, n in findings.outcomes.most_common())
            click.echo(
                f"{findings.outcomes.total():,} runs in {(time.monotonic() - start) / 60:.1f} "
                f"minutes ({(time.process_time() - processor) / 60:.1f} of processor time): "
                f"{outcomes}. Distinct findings: {len(findings.shortest)}."
            )
            scratch.cleanup()
            os._exit(bool(findings.shortest))  # libFuzzer never returns.

    options = [f"-max_len={_LONGEST}", f"-artifact_prefix={folder}/", "-rss_limit_mb=4096"]
    atheris.Setup([sys.argv[0], str(corpus), *options], run, custom_mutator=mutate)
    atheris.Fuzz()


main()
