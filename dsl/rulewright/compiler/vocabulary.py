"""The words and wordings in scope, and the nearest of them to one that means nothing."""

from __future__ import annotations

from rulewright.compiler import slips
from rulewright.compiler.scope import Scope
from rulewright.compiler.symbols import Slot, type_name
from rulewright.diagnostics import Mistake, did_you_mean
from rulewright.syntax.tree import Term, Terms, spell

_KEYWORDS = """yes no nothing game self and or not is has in if else to as for where sorted by from
    default of with number text any each first every catalogue new raise perform ongoing last max
    min ask let repeat times return stop cancel refuse requires try note observe change on at when
    given dice answer expect refusal happened never rows cites covers"""
KEYWORDS = frozenset(_KEYWORDS.split())


def unknown_role(scope: Scope, terms: Terms, event: str) -> Mistake:
    roles = scope.symbols.roles(event, scope.layer.sees)
    listed = ", ".join(f"`{role}` ({field.name})" for role, field in roles.items()) or "none"
    message = f"`{spell(terms)}` does not fit `{type_name(event)}`."
    return scope.mistake("unknown-role", message, terms, f"Its roles are: {listed}.")


def vocabulary(scope: Scope) -> set[str]:
    """Every word that means something in this scope."""
    symbols, sees = scope.symbols, scope.layer.sees
    words = {*KEYWORDS, *scope.variables}
    words.update(n for n, found in symbols.meanings.items() if any(m.layer in sees for m in found))
    for field in (f for s in symbols.shapes.values() for fs in s.fields.values() for f in fs):
        words.update((field.name, *field.roles) if field.layer in sees else ())
    for wording in (w for group in symbols.wordings.values() for w in group):
        if wording.signature.layer in sees:
            words.update(w for part in wording.parts if not isinstance(part, Slot) for w in part)
    return words


def undeclared(scope: Scope, term: Term, known: set[str], advice: str = "") -> Mistake:
    word = term.text.lower()
    if scope.scenario and not advice:
        advice = f"Check its spelling, or bring it into play with `given {term.text}: KIND`."
    hint = slips.FOREIGN.get(word) or did_you_mean(
        word, {word} & known or known, advice or "Check its spelling, or declare it."
    )
    return scope.mistake("unknown-name", f"`{term.text}` is not declared.", term, hint)


def no_phrase(scope: Scope, terms: Terms) -> Mistake:
    words = {term.word for term in terms if term.kind == "word"}
    shared: dict[str, int] = {}
    for wording in (w for group in scope.symbols.wordings.values() for w in group):
        literals = (part for part in wording.parts if not isinstance(part, Slot))
        score = sum(len(part[0]) for part in literals if words.intersection(part))
        if score > 2 and wording.signature.layer in scope.layer.sees:
            shared[wording.signature.wording] = max(score, shared.get(wording.signature.wording, 0))
    best = sorted(shared, key=lambda wording: (-shared[wording], len(wording), wording))[:3]
    hint = "The nearest are: " + "; ".join(f"`{wording}`" for wording in best) + "."
    hint = hint if best else "Declare it with `phrase`, or check the wording."
    return scope.mistake("no-phrase", f"Nothing reads as `{spell(terms)}`.", terms, hint)
