"""Declares the fields, stages and flags of kinds, entries, events and actions."""

from __future__ import annotations

from dataclasses import replace

from rulewright.compiler.headers import (
    FieldLine,
    Header,
    action_parts,
    place_of,
    read_field,
    read_slot,
    slot_groups,
)
from rulewright.compiler.symbols import GAME, STDLIB, Field, Meaning, Shape, Symbols, a_type
from rulewright.compiler.timing import read_window
from rulewright.compiler.types import read_type
from rulewright.diagnostics import Diagnostic, Mistake
from rulewright.syntax.tree import Line, spell, split

FLAGS = ("quiet", "must be applied")
"""`quiet` keeps an event out of the trace; `must be applied` asks for a cross-check of a kind."""
ADJUSTMENT = "event adjustment"


def field_lines(header: Header) -> list[FieldLine]:
    """The fields that a declaration declares: an option, parameters, or lines of its body."""
    if header.sort == "option":
        body = tuple(line for line in header.line.block if line.head not in ("cites", "waive"))
        found = [read_field(Line(header.terms, body, header.line.doc), False)]
    else:
        found = [read_field(line, header.sort == "event") for line in header.line.block]
    if header.sort == "action" and not header.verb:
        for group in slot_groups(action_parts(header)[0]):
            _, type_, default = read_slot(group.items, header.file, group)
            found.append(FieldLine(group.items[0], (), (), type_, default, (), ""))
    return [line for line in found if line]


def is_structure(line: Line, header: Header) -> bool:
    """Whether this pass takes the whole meaning of a line."""
    if header.sort == "event" and line.head in ("stages", "stage"):
        return True
    return header.sort in ("event", "kind") and spell(line.terms) in FLAGS


def declare_fields(header: Header, symbols: Symbols, problems: list[Diagnostic]) -> None:
    shape = symbols.shapes[GAME if header.sort == "option" else header.key]
    try:
        for line in header.line.block:
            if is_structure(line, header):
                _structure(line, header, shape, symbols)
        lines = field_lines(header)
    except Mistake as mistake:
        problems.append(mistake.diagnostic)
        header.key = ""
        return
    for declared in lines:
        try:
            _field(declared, header, shape, symbols)
        except Mistake as mistake:
            problems.append(mistake.diagnostic)


def _structure(line: Line, header: Header, shape: Shape, symbols: Symbols) -> None:
    words = [spell(piece) for piece in split(line.terms[1:], ",")]
    if line.head not in ("stages", "stage"):
        shape.flags.add(spell(line.terms))
    elif line.head == "stages" and all(word.isidentifier() for word in words):
        shape.stages += words
    elif len(line.terms) == 4 and line.terms[2].word in ("before", "after"):
        stage, side, other = (term.text for term in line.terms[1:])
        read_window(line.terms[2:], shape.key, symbols, header.file)
        shape.insertions.append((stage, side, other))
    else:
        hint = "Write `stages first, second`, or `stage aiming before rolling`."
        raise header.mistake("bad-declaration", "These stages cannot be read.", hint, line.terms)
    if len(set(stages := symbols.stages(shape.key))) < len(stages):
        message = f"`{shape.name}` already has a stage of that name."
        raise header.mistake("redefined", message, "Rename one.", line.terms)


def _field(line: FieldLine, header: Header, shape: Shape, symbols: Symbols) -> None:
    name, sees = line.name.text, header.layer.sees
    place = place_of(header.file, line.name)
    type_ = read_type(line.type, symbols, header.layer, header.file, place)
    key = None
    if line.key:
        key_name, key_type, _ = read_slot(line.key, header.file, line.name)
        key = (key_name, read_type(key_type, symbols, header.layer, header.file, place))
    slot = f"{shape.key}.{name}"
    if header.layer.rank > symbols.layers[shape.layer].rank:
        slot = f"{shape.key}@{header.layer.name}.{name}"
    new = Field(name, slot, type_, shape.key, header.layer.name, place, line.doc, line.roles, key)
    roles = symbols.roles(shape.key, sees)
    old = symbols.field(shape.key, name, sees) or next(
        (roles[r] for r in new.roles if r in roles), None
    )
    if old is None:
        if line.modified:
            new = replace(new, modified=_modifier_event(line, new, header, symbols))
        window = read_window(line.window, shape.key, symbols, header.file)
        symbols.slots[slot] = new = replace(new, quiet=line.quiet, window=window)
    elif (old.owner, old.type, old.key) == (shape.key, type_, key) and (
        header.verb == "replace" or (old.layer == STDLIB != new.layer and not line.modified)
    ):
        return  # The same field again, so that a module can be added to a pack that has one.
    elif old.owner == shape.key or not symbols.is_a(type_, old.type) or old.key != key:
        raise Mistake(
            "redefined",
            f"`{shape.name}` already has `{old.name}`, which is {a_type(old.type)}.",
            place,
            f"Choose another name. To give it a new formula, write `{old.name} = ...`.",
            ("declared here", old.place),
        )
    else:  # The same slot, with a narrower type or a better name.
        words = tuple(dict.fromkeys(new.roles + old.roles))
        new = replace(new, slot=old.slot, roles=words, modified=old.modified)
    shape.fields.setdefault(name, []).append(new)
    if header.sort == "option":
        symbols.meanings[name].append(Meaning("option", new.slot, new.layer))


def _modifier_event(line: FieldLine, field: Field, header: Header, symbols: Symbols) -> str:
    """Reading a modified field raises an event of its name, to which rules contribute."""
    key, parent = f"event {field.name}", ADJUSTMENT
    if line.modified[1:]:
        parent = read_type(line.modified[2:], symbols, header.layer, header.file, field.place)
    subject, total = symbols.field(parent, "subject"), symbols.field(parent, "total")
    misworded = spell(line.modified[1:2]) not in ("", "by")
    if misworded or key in symbols.shapes or not subject or (total and total.type != field.type):
        raise Mistake(
            "bad-declaration",
            f"`{field.name}` cannot be modified by that event, or an event already has its name.",
            field.place,
            "Write `modified`, or `modified by` an event with a `subject`, a `base` and a `total`.",
        )
    shape = symbols.shapes[key] = Shape(key, "event", field.name, parent, field.layer, field.place)
    shape.flags |= {"quiet", "modifies"}
    symbols.meanings[field.name].append(Meaning("shape", key, field.layer))
    if symbols.is_a(field.owner, subject.type):
        shape.fields["subject"] = [replace(subject, type=field.owner, owner=key)]
    for name, type_ in filter(None, (("total", field.type), field.key)):
        if not symbols.field(key, name):
            slot = f"{key}.{name}"
            symbols.slots[slot] = Field(name, slot, type_, key, field.layer, field.place)
            shape.fields[name] = [symbols.slots[slot]]
    return key
