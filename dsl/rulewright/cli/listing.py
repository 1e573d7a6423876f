"""A ruleset's declarations and a thing's sheet, as data and as text."""

from __future__ import annotations

import textwrap
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import click

from rulewright.api.why import as_text
from rulewright.compiler.program import Declaration, Program
from rulewright.files import short_path

_DONE = {"": "declared", "extend": "extended", "amend": "amended", "replace": "replaced"}


def summary(program: Program, declaration: Declaration) -> dict[str, Any]:
    definition = program.definitions.get(declaration.key)
    return {
        "kind": declaration.kind,
        "name": declaration.name,
        "file": declaration.file,
        "line": declaration.line,
        "pack": declaration.pack,
        "verb": declaration.verb,
        "removed": bool(definition and definition.removed),
    }


def details(program: Program, declaration: Declaration) -> dict[str, Any]:
    """With its text, and the other declarations of the same thing that it meets."""
    definition = program.definitions.get(declaration.key)
    chain = definition.declarations if definition else [declaration]
    at = chain.index(declaration) if declaration in chain else 0
    earlier = chain[:at] if _overrides(declaration) else []
    shape = program.symbols.shapes.get(declaration.key)
    is_event = shape is not None and shape.sort == "event"
    return summary(program, declaration) | {
        "stages": list(program.symbols.stages(declaration.key)) if is_event else [],
        "description": declaration.doc,
        "source": textwrap.dedent(program.source_of(declaration)),
        "cites": list(declaration.cites),
        "overrides": [summary(program, other) for other in earlier],
        "overridden_by": [summary(program, d) for d in chain[at + 1 :] if _overrides(d)],
    }


def _overrides(declaration: Declaration) -> bool:
    return declaration.verb not in ("", "extend")


def _origin(row: Mapping[str, Any]) -> str:
    return f"{row['pack']} ({short_path(row['file'])}:{row['line']})"


def details_text(row: Mapping[str, Any]) -> str:
    title = click.style(f"{row['kind']} {row['name']}", bold=True)
    lines = [f"{title}, {_DONE.get(row['verb'], 'removed')} by {_origin(row)}"]
    lines += row["description"].splitlines()
    lines += [f"Stages: {', '.join(row['stages'])}"] if row["stages"] else []
    lines += [f"Overrides {_origin(other)}" for other in row["overrides"]]
    lines += [f"Overridden by {_origin(other)}" for other in row["overridden_by"]]
    return "\n  ".join(lines) + "\n\n" + textwrap.indent(row["source"], "    ") + "\n"


def index_text(rows: Sequence[Mapping[str, Any]], width: int) -> str:
    """Names under their kind. One that a later pack overrides says which."""
    groups: dict[str, dict[str, str]] = defaultdict(dict)
    for row in rows:
        notes = groups[row["kind"]]
        if row["verb"] in ("", "extend"):
            notes.setdefault(row["name"], "")
        else:
            notes[row["name"]] = f" ({_DONE.get(row['verb'], 'removed')} by {row['pack']})"
    lines = []
    for kind, notes in sorted(groups.items()):
        names = [name + note for name, note in sorted(notes.items())]
        lines += ["", click.style(f"{kind} ({len(names)})", bold=True)]
        if any(" " in name for name in notes):
            lines += [f"  {name}" for name in names]
        else:
            lines.append(_wrapped(", ".join(names), "  ", width))
    return "\n".join(lines)


def sheet_text(sheet: Mapping[str, Any], width: int) -> str:
    column = max(map(len, sheet), default=0) + 2
    lines = []
    for name, value in sheet.items():
        if isinstance(value, dict):
            value = [f"{key} {as_text(each)}" for key, each in value.items()]
        lines.append(_wrapped(as_text(value), f"  {name:<{column}}", width))
    return "\n".join(lines)


def _wrapped(text: str, start: str, width: int) -> str:
    room = max(width, len(start) + 30)
    return textwrap.fill(text, room, initial_indent=start, subsequent_indent=" " * len(start))
