"""The compiler's passes, in order: parsed files in, a Program and its diagnostics out."""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Protocol

from rulewright import limits
from rulewright.compiler import order, overlays
from rulewright.compiler.bodies import compile_declaration
from rulewright.compiler.declare import declare
from rulewright.compiler.fingerprint import Fingerprints, digest
from rulewright.compiler.headers import Header, read_header
from rulewright.compiler.program import Declaration, Program
from rulewright.compiler.symbols import Layer, Symbols
from rulewright.diagnostics import Diagnostic, Mistake
from rulewright.syntax.tree import line_from_data


class Store(Protocol):
    """Somewhere to keep plain data between runs."""

    def get(self, key: str) -> Any: ...

    def put(self, key: str, data: Any) -> None: ...


@dataclass(frozen=True)
class SourceFile:
    path: str
    layer: Layer
    text: str
    tree: Sequence[Any]
    """As `pack_tree` gives it."""


def build(
    files: Sequence[SourceFile], layers: Sequence[Layer], store: Store
) -> tuple[Program, list[Diagnostic]]:
    """The Program is whole only if no diagnostic is an error."""
    problems: list[Diagnostic] = []
    symbols = Symbols(layers)
    headers = {file.path: _headers(file, problems) for file in files}
    declare([header for found in headers.values() for header, _ in found], symbols, problems)
    fingerprints = Fingerprints(symbols)
    declarations: list[Declaration] = []
    for file in files:
        declarations += _compile_file(file, headers[file.path], fingerprints, store, problems)
    changes = {
        (header.file, header.place.line): header
        for found in headers.values()
        for outer, _ in found
        for header in (*outer.actions, outer)
        if header.verb
    }
    definitions = overlays.link(declarations, changes, symbols, problems)
    try:
        order.ranks(definitions, symbols)
    except Mistake as mistake:
        problems.append(mistake.diagnostic)
    if len(problems) > limits.ERRORS:
        message = f"Checking stopped after {limits.ERRORS} errors."
        last = problems[limits.ERRORS].place
        problems[limits.ERRORS :] = [Diagnostic("limit", message, last, "Fix those first.")]
    packs = tuple(dict.fromkeys(layer.pack for layer in layers))
    sources = {file.path: file.text for file in files}
    rules = digest(*(file.text for file in files if file.layer.name == file.layer.pack))
    program = Program(packs, symbols, tuple(declarations), definitions, sources, rules)
    return program, list(dict.fromkeys(problems))


def _headers(file: SourceFile, problems: list[Diagnostic]) -> list[tuple[Header, str]]:
    found = []
    for data, body in file.tree:
        line = line_from_data(data)
        try:
            if line.head != "use":
                found.append((read_header(line, file.path, file.layer), body))
        except Mistake as mistake:
            problems.append(mistake.diagnostic)
    return found


def _compile_file(
    file: SourceFile,
    headers: list[tuple[Header, str]],
    fingerprints: Fingerprints,
    store: Store,
    problems: list[Diagnostic],
) -> list[Declaration]:
    sound = [h for outer, _ in headers if outer.key for h in (outer, *outer.actions) if h.key]
    words = re.findall(
        r"[^\W\d](?:\w|[^\x00-\x7f\s])*|[^\W\d]\w*", unicodedata.normalize("NFC", file.text)
    )
    words += [*re.findall(r"[^\W\d]\w*", file.text), *"+-*/%<>=,.", "'s"]
    key = fingerprints.of(digest(file.text), words, file.layer, (h.key for h in sound))
    if (cached := store.get(key)) is not None:
        return [_declaration_from_data(data, file.path) for data in cached]
    for header, body in headers:
        if body:
            header.line = header.line._replace(block=tuple(map(line_from_data, json.loads(body))))
    known = len(problems)
    found = [compile_declaration(header, fingerprints.symbols, problems) for header in sound]
    if len(problems) == known <= limits.ERRORS:
        store.put(key, [_declaration_as_data(declaration) for declaration in found])
    return found


def _declaration_as_data(declaration: Declaration) -> dict[str, Any]:
    data = {field.name: getattr(declaration, field.name) for field in fields(declaration)}
    return data | {"file": "", "uses": sorted(declaration.uses)}


def _declaration_from_data(data: dict[str, Any], file: str) -> Declaration:
    for name in ("ids", "waivers"):
        data[name] = tuple(map(tuple, data[name]))
    data.update(before=tuple(data["before"]), after=tuple(data["after"]))
    data.update(file=file, uses=frozenset(data["uses"]))
    return Declaration(**data)
