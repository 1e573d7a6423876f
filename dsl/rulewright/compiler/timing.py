"""Refuses a rule that uses a phrase or a field at a stage where it could do nothing."""

from __future__ import annotations

from rulewright.compiler.program import Node, On
from rulewright.compiler.scope import Scope
from rulewright.compiler.symbols import Symbols, Window
from rulewright.diagnostics import Mistake, Place, did_you_mean
from rulewright.syntax.tree import Term, Terms


def split_window(terms: Terms) -> tuple[Terms, Terms]:
    """What comes before a closing `before STAGE` or `after STAGE`, and those two words."""
    cut = -2 if len(terms) > 2 and terms[-2].word in ("before", "after") else len(terms)
    return terms[:cut], terms[cut:]


def read_window(words: Terms, event: str, symbols: Symbols, file: str) -> Window | None:
    if not words:
        return None
    stage: Term = words[1]
    if stage.word not in (known := symbols.stages(event)):
        hint = did_you_mean(stage.text, known, f"Its stages are {', '.join(known)}.")
        message = f"`{symbols.shapes[event].name}` has no stage `{stage.text}`."
        raise Mistake("unknown-stage", message, Place(file, *stage.span[:2], stage.span[3]), hint)
    return Window(words[0].text, stage.text)


def check(scope: Scope, handler: Node) -> None:
    symbols, on = scope.symbols, On(*handler.value)
    stages = symbols.stages(on.event)
    implied = symbols.signatures[on.trigger].stage if on.trigger else ""
    stage = on.stage or implied or symbols.first_stage(on.event)
    assigned = {id(node.kids[0]) for node in handler.walk() if node.op == "assign"}
    for node in handler.walk():
        if node.op not in ("call", "field") or not node.kids or id(node) in assigned:
            continue
        if node.op == "call":
            name, window = (used := symbols.signatures[node.value]).wording, used.window
            name = name.partition(" during ")[0]
        else:
            name, window = (field := symbols.slots[node.value]).name, field.window
        if window and node.kids[0][:2] == ("var", on.variable) and stage in stages:
            cut = stages.index(window.stage)
            fitting = stages[:cut][::-1] if window.side == "before" else stages[cut + 1 :]
            if stage not in fitting:
                raise Mistake(
                    "wrong-stage",
                    f"`{name}` works only {window.side} `{window.stage}`, "
                    f"and this rule runs at `{stage}`.",
                    Place(scope.file, *node.span[:2]),
                    f"Put `at {''.join(fitting[:1])}` in its `on` line, before any `when`.",
                )
