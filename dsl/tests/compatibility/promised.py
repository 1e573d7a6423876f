"""Lists what users can depend on, one fact to a line: `python promised.py commands|stdlib|PACK`."""

import sys
import tempfile
from pathlib import Path

import click

from rulewright.cli.main import main
from rulewright.codes import CODES
from rulewright.compiler.symbols import EVENT, THING, Slot
from rulewright.packs.loader import load
from rulewright.packs.manifest import BUNDLE, Pack


def promised(subject):
    return set(command_line() if subject == "commands" else names(subject))


def command_line():
    yield from (f"code {code}" for code in CODES)
    for name in main.list_commands(None):
        yield name
        parameters = main.get_command(None, name).params
        for position, each in enumerate(parameters, 1):
            for word in each.opts if isinstance(each, click.Option) else [f"argument {position}"]:
                yield f"{name} {word}"
                yield from (f"{name} {word} {value}" for value in getattr(each.type, "choices", ()))


def names(pack):
    """What a rule can say, an overlay can change or retire, and a saved game can hold."""
    if pack == "stdlib":
        modules = [path.stem for path in (BUNDLE / "stdlib").glob("*.rules")]
        yield from (f"use {module}" for module in modules)
        with tempfile.TemporaryDirectory() as folder:
            text = {Path(folder, "all.rules"): f"use {', '.join(modules)}\n"}
            program = load(Pack("all", "", "", "", Path(folder)), unsaved=text).sound().program
    else:
        program = load(pack).sound().program
    symbols = program.symbols
    for declared in (d for d in program.declarations if d.pack == pack):
        if declared.kind == "scenario":
            yield f'scenario "{declared.name}"'
        elif not declared.is_fixture:
            yield declared.key
            labelled = (c for c in declared.clauses if c.role in ("on", "requires"))
            yield from (f"{declared.key}: {clause.role} {clause.label}" for clause in labelled)
    for shape in (s for s in symbols.shapes.values() if s.layer == pack):
        ancestors = set(symbols.lineage(shape.key)) - {shape.key, THING, EVENT}
        yield from (f"{shape.key} is {key}" for key in ancestors)
        yield from (f"{shape.key}: stage {stage}" for stage in shape.stages)
    for field in (f for f in symbols.slots.values() if f.layer == pack):
        yield f"{field.slot}{f'[{field.key[1]}]' if field.key else ''}: {field.type}"
        yield from (f"{field.slot}: role {role}" for role in field.roles)
    for scale in symbols.scales.values():
        yield from (f"{scale.key}: {member}" for member in scale.members)
    for parts, signature in (w for wordings in symbols.wordings.values() for w in wordings):
        if signature.layer == pack:
            words = (f"({p.type})" if isinstance(p, Slot) else "/".join(p) for p in parts)
            context = f" in {signature.context}" if signature.context else ""
            yield f"say {' '.join(words)}{context} -> {signature.result or 'nothing'}"


def key_paths(data, above=""):
    """Each key of a command's JSON, as in `scenarios.name`."""
    for item in data if isinstance(data, list) else ():
        yield from key_paths(item, above)
    for key, value in data.items() if isinstance(data, dict) else ():
        yield above + key
        yield from key_paths(value, f"{above}{key}.")


if __name__ == "__main__":
    print("\n".join(sorted(promised(sys.argv[1]))))
