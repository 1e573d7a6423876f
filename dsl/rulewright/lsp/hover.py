"""What to show for the word under the pointer, as Markdown."""

from __future__ import annotations

import textwrap
from pathlib import Path

from rulewright.compiler.program import Declaration, Definition
from rulewright.compiler.symbols import type_name
from rulewright.lsp.index import Index, Target

_MOST_LINES = 12
_CHANGED = {"extend": "Extended", "amend": "Amended", "replace": "Replaced", "remove": "Removed"}


def describe(index: Index, target: Target) -> str:
    symbols = index.symbols
    if field := symbols.slots.get(target.key):
        key = f"[{field.key[0]}: {type_name(field.key[1])}]" if field.key else ""
        source = f"{type_name(field.owner)}.{field.name}{key}: {type_name(field.type)}"
        return _joined(_code(source), field.doc, f"From `{field.layer}`.")
    definition = index.program.definitions.get(target.key)
    if target.member:
        scale = symbols.scales[target.key]
        members = (" < " if scale.ordered else ", ").join(scale.members)
        listed = textwrap.shorten(f"scale {scale.name}: {members}", 300, placeholder=" ...")
        return _joined(_code(listed), definition.doc if definition else "")
    if definition is None:
        modified = (f for f in symbols.slots.values() if f.modified == target.key)
        return next((describe(index, Target(f.slot)) for f in modified), "")
    lines = textwrap.dedent(index.program.source_of(definition.original)).split("\n")
    source = "\n".join(lines[:_MOST_LINES] + ["    ..."] * (len(lines) > _MOST_LINES))
    return _joined(definition.doc, _code(source), _event(index, target.key), _history(definition))


def _event(index: Index, key: str) -> str:
    symbols = index.symbols
    if key not in symbols.shapes or symbols.shapes[key].sort != "event":
        return ""
    roles = ", ".join(f"`{role}` {field.name}" for role, field in symbols.roles(key).items())
    return f"Stages: {', '.join(symbols.stages(key))}. Roles: {roles or 'none'}."


def _history(definition: Definition) -> str:
    original, *changes = definition.declarations
    cited = dict.fromkeys(f"`{id_}`" for d in definition.declarations for id_ in d.cites)
    lines = [f"- Declared in {_where(original)}"]
    lines += [f"- {_CHANGED.get(d.verb, 'Changed')} by {_where(d)}" for d in changes]
    return "\n".join([*lines, f"- Cites {', '.join(cited)}"] if cited else lines)


def _where(declaration: Declaration) -> str:
    path, line = Path(declaration.file), declaration.line
    return f"`{declaration.pack}`, [{path.name}:{line}]({path.as_uri()}#L{line})"


def _code(source: str) -> str:
    return f"```rulewright\n{source}\n```"


def _joined(*paragraphs: str) -> str:
    return "\n\n".join(filter(None, paragraphs))
