"""The head of an `on` line: an event or trigger, its roles, its stage and its condition."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from rulewright.compiler import atoms, describing, phrases
from rulewright.compiler.program import YES, Node, On
from rulewright.compiler.reader import Reader
from rulewright.compiler.scope import Reading, Scope
from rulewright.compiler.symbols import Field, type_name
from rulewright.compiler.vocabulary import unknown_role, vocabulary
from rulewright.diagnostics import Mistake, did_you_mean
from rulewright.syntax.tree import Term, Terms, find, span_of, spell, split


class Head(NamedTuple):
    on: On
    guard: Node
    scope: Scope
    """With the event in it."""


def read_heads(scope: Scope, terms: Terms, near: Terms, triggers: bool = True) -> list[Head]:
    """`attack by bearer, save by bearer when ...`: several heads share one condition."""
    cut = find(terms, "when")
    if not split(terms[:cut], ","):
        raise scope.mistake("missing", "No event is named.", near, "Write `on attack:`, say.")
    heads = []
    for piece in split(terms[:cut], ","):
        on, tests, inner = _head(scope, piece, triggers)
        if terms[cut:]:
            tests.append(Reader(inner).expect(terms[cut + 1 :], "truth", terms[cut:]))
        guard = Node("and", None, tuple(tests), span_of(terms)) if tests else YES
        heads.append(Head(on, Reader(inner).settled(guard), inner))
    return heads


def _head(scope: Scope, terms: Terms, triggers: bool) -> tuple[On, list[Node], Scope]:
    stage = None
    at = find(terms, "at", 1)
    if (
        terms[at + 1 :]
        and terms[at + 1].kind == "word"
        and terms[at + 1].text not in scope.variables
    ):
        stage, terms = terms[at + 1], terms[:at] + terms[at + 2 :]
    reader, failure = Reader(scope), None
    for end in range(len(terms), 0, -1):
        found = list(
            phrases.calls(reader, terms[:end], lambda _: triggers, scope.contexts, "trigger")
        )
        if end == 1:
            found += [Reading(key, YES) for key in scope.shapes(terms[0], "event", "action")]
        for event, call in found:
            inner = scope.enter(event)
            tests = _role_tests(Reader(inner), terms[end:], event)
            if tests is None:
                failure = failure or _bad_roles(inner, terms[end:], event)
                continue
            variable = inner.contexts[0].node
            role, holder = _index(tests)
            if trigger := (call.value if reader.settled(call).op == "call" else ""):
                tests = (*tests, call._replace(kids=(*call.kids, variable)))
            on = On(event, _stage(scope, event, stage), trigger, role, holder, variable.value)
            return on, list(tests), inner
    raise failure or _unknown(scope, terms)


def _role_tests(reader: Reader, terms: Terms, event: str) -> tuple[Node, ...] | None:
    """`by X` means `attacker is X`, whatever `is` means for X."""
    scope = reader.scope

    def read(field: Field, given: Terms) -> Node | None:
        name = Term("word", " role", given[0].span)
        value = atoms.read_field(field, scope.contexts[0].node, name)
        inner = replace(scope, variables={**scope.variables, name.text: value})
        test = reader.within(inner).fit((name, name._replace(text="is"), *given), "truth")
        return test and test.node

    return describing.roles(reader, terms, event, read)


def _index(tests: tuple[Node, ...]) -> tuple[str, str]:
    """The role that must be the rule's own thing or its bearer, if there is one."""
    found = []
    for role, other in (test.kids for test in tests if test.op == "like"):
        if other.op == "var" and other.value == "self":
            found.append((role.value, "self"))
        elif other.value == "kind thing.bearer" and other.kids[0].value == "self":
            found.append((role.value, "bearer"))
    return max(found, key=lambda pair: pair[1], default=("", ""))


def _stage(scope: Scope, event: str, stage: Term | None) -> str:
    stages = scope.symbols.stages(event)
    if stage and stage.text not in stages:
        hint = did_you_mean(stage.text, stages, f"Its stages are: {', '.join(stages)}.")
        message = f"`{type_name(event)}` has no stage `{stage.text}`."
        raise scope.mistake("unknown-stage", message, stage, hint)
    return stage.text if stage else ""


def _bad_roles(scope: Scope, terms: Terms, event: str) -> Mistake:
    roles = scope.symbols.roles(event, scope.layer.sees)
    known = vocabulary(scope)
    for term in terms[1:] if terms[0].word in roles else ():
        if term.kind == "word" and term.text not in known:
            hint = did_you_mean(term.text, known, "Check its spelling, or declare it.")
            return scope.mistake("unknown-name", f"`{term.text}` is not declared.", term, hint)
        if term.word in ("bearer", "self") and "self" not in scope.variables:
            message = f"A global rule has no `{term.word}`."
            hint = "Move the rule into a condition, item or feat, or test a role with `when`."
            return scope.mistake("unknown-name", message, term, hint)
    return unknown_role(scope, terms, event)


def _unknown(scope: Scope, terms: Terms) -> Mistake:
    symbols, sees = scope.symbols, scope.layer.sees
    names = [
        s.name for s in symbols.shapes.values() if s.sort in ("event", "action") and s.layer in sees
    ]
    names += [
        s.wording for s in symbols.signatures.values() if s.sort == "trigger" and s.layer in sees
    ]
    hint = did_you_mean(
        terms[0].text, names, "`rulewright show PACK` lists the events and triggers."
    )
    return scope.mistake(
        "unknown-event", f"`{spell(terms)}` is not an event or a trigger.", terms, hint
    )
