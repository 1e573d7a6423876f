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
from rulewright.compiler.symbols import GAME, Field, Meaning, Shape, Symbols, a_type
from rulewright.compiler.types import read_type
from rulewright.diagnostics import Diagnostic, Mistake, did_you_mean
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
        if other not in (known := symbols.stages(shape.key)):
            hint = did_you_mean(other, known, f"Its stages are {', '.join(known)}.")
            message = f"`{shape.name}` has no stage `{other}`."
            raise header.mistake("unknown-stage", message, hint, line.terms[3])
        shape.insertions.append((stage, side, other))
    else:
        hint = "Write `stages first, second`, or `stage aiming before rolling`."
        raise header.mistake("bad-declaration", "These stages cannot be read.", hint, line.terms)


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
        symbols.slots[slot] = new = replace(new, quiet=line.quiet)
    elif old.owner == shape.key and header.verb == "replace" and old.type == type_:
        return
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
    if key in symbols.shapes or not subject or (total and total.type != field.type):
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
