"""Registers the grammar with textX, for `textx check` and `textx generate`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from textx import LanguageDesc, TextXSyntaxError, metamodel_from_str

from rulewright.diagnostics import Diagnostic
from rulewright.syntax import layout, parser


def _metamodel() -> Any:
    """The grammar for a whole file, reading it through the layout pass."""
    grammar = "File: lines*=Line;\n" + Path(__file__).with_name("grammar.tx").read_text("utf-8")
    metamodel = metamodel_from_str(grammar, autokwd=True, auto_init_attributes=False)
    read = metamodel.internal_model_from_file

    def from_file(file_name: str, encoding: str = "utf-8", *args: Any, **options: Any) -> Any:
        text = options.pop("model_str", None)
        marked = _marked(Path(file_name).read_text(encoding) if text is None else text, file_name)
        return read(file_name, encoding, *args, model_str=marked, **options)

    metamodel.internal_model_from_file = from_file
    return metamodel


def _marked(text: str, file: str) -> str:
    problems: list[Diagnostic] = parser.parse(text, file)[1]
    if problems:
        place = problems[0].place
        raise TextXSyntaxError(problems[0].message, place.line, place.column, filename=file)
    return "\n".join(chunk.text for chunk in layout.chunks(text, file, problems))


RULEWRIGHT = LanguageDesc("rulewright", "*.rules", "Tabletop game rules as code", _metamodel)
