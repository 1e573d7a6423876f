"""Reads a type as an author writes it."""

from __future__ import annotations

from rulewright.compiler.headers import place_of
from rulewright.compiler.symbols import ANY, LIST, PLAIN_TYPES, Layer, Symbols
from rulewright.diagnostics import Mistake, Place, did_you_mean
from rulewright.syntax.tree import Terms, spell


def read_type(
    terms: Terms, symbols: Symbols, layer: Layer, file: str, at: Place | None = None
) -> str:
    if len(terms) > 2 and terms[0].word == "list" and terms[1].word == "of":
        return LIST + read_type(terms[2:], symbols, layer, file)
    name = spell(terms)
    if name in (*PLAIN_TYPES, ANY):
        return name
    shapes = symbols.shapes_named(name, layer.sees)
    scales = [m.key for m in symbols.named(name, layer.sees) if m.sort == "scale"]
    found = [s.key for s in shapes if s.sort == "kind"] + scales + [s.key for s in shapes]
    if found:
        return found[0]
    known = [s.name for s in symbols.shapes.values() if s.sort != "entry"]
    known += [*PLAIN_TYPES, *(scale.name for scale in symbols.scales.values())]
    hint = "A type is `number`, `truth`, `text`, `dice`, `list of` a type, a kind or a scale."
    if terms and terms[0].kind in ("number", "dice", "text"):
        hint = f"A colon declares a new field. To set one, leave the colon out: `FIELD {name}`."
    raise Mistake(
        "unknown-type",
        f"`{name}` is not a type." if name else "A type is missing here.",
        place_of(file, terms) if terms else at or Place(file),
        did_you_mean(name, known, hint),
    )
