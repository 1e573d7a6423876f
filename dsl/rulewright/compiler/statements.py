"""Statements: the bodies of rules, actions, phrases and scenarios."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from rulewright import limits
from rulewright.compiler import describing, explain, operators, phrases, timing
from rulewright.compiler.heads import read_heads
from rulewright.compiler.program import YES, Node
from rulewright.compiler.reader import Reader
from rulewright.compiler.scope import Reading, Scope
from rulewright.compiler.symbols import ANY, EVENT, LIST, THING, element
from rulewright.compiler.vocabulary import undeclared, vocabulary
from rulewright.diagnostics import Mistake
from rulewright.syntax.tree import Line, Span, Term, Terms, find, span_of, spell

Compiler = Callable[[Scope, Line], Node]
ASSIGNMENTS = ("=", "+=", "-=")


def extent(line: Line) -> Span:
    """From a line's first term to the end of its block."""
    last = line
    while last.block:
        last = last.block[-1]
    return (*line.terms[0].span[:2], *last.terms[-1].span[2:])


def grouped(lines: Sequence[Line]) -> Iterator[list[Line]]:
    """Each line, with the `else` lines that belong to it."""
    group: list[Line] = []
    for line in lines:
        if group and line.head != "else":
            yield group
            group = []
        group.append(line)
    if group:
        yield group


def block(scope: Scope, lines: Sequence[Line]) -> Node:
    nodes = []
    for group in grouped(lines):
        node, scope = attempt(scope, group, statement)
        nodes += [node] if node else []
    span = (*extent(lines[0])[:2], *extent(lines[-1])[2:]) if lines else (0, 0, 0, 0)
    return Node("block", None, tuple(nodes), span)


def attempt(
    scope: Scope, group: list[Line], read: Callable[[Scope, list[Line]], tuple[Node, Scope]]
) -> tuple[Node | None, Scope]:
    """Compile one statement. If it is wrong, report that once, and not at each use of its name."""
    if len(scope.problems) > limits.ERRORS:
        return None, scope
    try:
        return read(scope, group)
    except Mistake as mistake:
        broken = (f"`{name}`" for name, value in scope.variables.items() if not value.type)
        words = {f"`{t.text}`" for line in group for t in _words(line.terms)}
        if words.isdisjoint(broken):
            scope.problems.append(mistake.diagnostic)
        if group[0].head in ("let", "given"):
            for name in group[0].terms[1 : find(group[0].terms, "=")]:
                scope = scope if name.text in scope.variables else scope.bind(name.text, "")
        return None, scope


def _words(terms: Terms) -> Iterator[Term]:
    for term in terms:
        yield term
        yield from _words(term.items)


def statement(scope: Scope, group: list[Line]) -> tuple[Node, Scope]:
    """A statement, and the scope for those after it."""
    line = group[0]
    if line.head in ("if", "try"):
        return (_if if line.head == "if" else _try)(scope, group), scope
    if stray := next((other for other in group if other.head == "else"), None):
        hint = "Line it up with its `if` or `try`."
        raise scope.mistake("misplaced", "This `else` follows no `if`.", stray.terms[0], hint)
    if line.head == "let":
        return let(scope, line)
    if len(line.terms) > 1 and line.terms[1].word in ASSIGNMENTS:
        return _assignment(scope, line), scope
    compiler = scope.scenario.get(line.head) or _KEYWORDS.get(line.head, _doing)
    return compiler(scope, line), scope


def body(scope: Scope, line: Line) -> Node:
    if not line.block:
        message = f"`{line.head}` needs something to do."
        hint = "Indent what should happen below it." if line.colon else "Add `:` and what happens."
        raise scope.mistake("missing", message, line.terms, hint)
    return block(scope, line.block)


def alone(scope: Scope, line: Line) -> Reader:
    """A reader for a line that takes no block."""
    if line.colon:
        raise scope.mistake("misplaced", "This line takes no block.", line.terms, "Remove the `:`.")
    return Reader(scope)


def _if(scope: Scope, group: list[Line]) -> Node:
    if len(group) > limits.LINE_TERMS:
        message = f"This `if` has more than {limits.LINE_TERMS} branches."
        raise scope.mistake("limit", message, group[0].terms, "Use a table.")
    kids: list[Node] = []
    for line in group:
        terms = line.terms[line.head == "else" :]
        if len(kids) % 2 or (terms and terms[0].word != "if"):
            hint = "Write `else if CONDITION:`, and put a plain `else:` last."
            raise scope.mistake("misplaced", "This `else` cannot be read.", line.terms, hint)
        if terms:
            kids.append(Reader(scope).expect(terms[1:], "truth", line.terms))
        kids.append(body(scope, line))
    return Node("if", None, tuple(kids), (*extent(group[0])[:2], *extent(group[-1])[2:]))


def _try(scope: Scope, group: list[Line]) -> Node:
    if len(group) > 2 or any(line.terms[1:] for line in group):
        hint = "Write `try:`, then at most one `else:`."
        raise scope.mistake("misplaced", "This `try` cannot be read.", group[-1].terms, hint)
    span = (*extent(group[0])[:2], *extent(group[-1])[2:])
    return Node("try", None, tuple(body(scope, line) for line in group), span)


def let(scope: Scope, line: Line, op: str = "var") -> tuple[Node, Scope]:
    """`let x = value`, or `let x: type = value`."""
    terms = line.terms
    if len(terms) == 2 and len(line.block) == 1:
        reader, typed = alone(scope, line.block[0]), line.block[0].terms
        cut = find(typed, "=")
        type_ = scope.type(typed[:cut] or typed)
        value = Reading(type_, reader.expect(typed[cut + 1 :], type_, typed))
    elif len(terms) > 3 and terms[2].word == "=":
        value = _with_riders(scope, line, Reader(scope).infer(terms[3:], terms))
        if value.node.op == "entry":
            value = value._replace(type=scope.symbols.kind_of(value.type))
        if element(value.type) == "nothing":
            hint = f"Say what it will hold: `let {terms[1].text}: TYPE = {spell(terms[3:])}`."
            raise scope.mistake("missing", "The type of this cannot be told.", terms, hint)
        if value.node.op == "describe" and scope.is_event(value.type) and terms[3].word != "new":
            hint = "Write `perform` before it. To keep it for later, write `let x: action = ...`."
            raise scope.mistake("no-effect", "This action is never performed.", terms[3:], hint)
    else:
        raise scope.mistake("missing", "This `let` is incomplete.", terms, "Write `let x = value`.")
    name = scope.require_new(terms[1])
    node = Node("let", None, (Node(op, name), value.node), extent(line))
    return node, scope.bind(name, value.type, op)


def _assignment(scope: Scope, line: Line) -> Node:
    reader, terms = alone(scope, line), line.terms
    targets = [r for r in reader.readings(terms[:1]) if _is_assignable(r.node)]
    if not targets:
        if terms[0].kind == "word" and terms[0].text not in (known := vocabulary(scope)):
            advice = f"To name a new value, write `let {terms[0].text} = ...`."
            raise undeclared(scope, terms[0], known, advice)
        reader.infer(terms[:1], terms)
        hint = "Only a field, or a name made with `let`, can be changed."
        hint = "Write `cancel`." if terms[0].text == "cancelled" else hint
        raise scope.mistake("read-only", f"`{spell(terms[:1])}` cannot be changed.", terms[0], hint)
    target, sign = targets[0], terms[1].text[:-1]
    reader.settled(target.node)
    if not sign:
        value = reader.expect(terms[2:], target.type, terms)
        _refuse_baking(scope, target.node, value, terms)
    else:
        wanted = "number" if target.type in scope.symbols.scales else target.type
        amount = Reading(wanted, reader.expect(terms[2:], wanted, terms))
        stored = Reading(target.type, Node("unmodified", None, (target.node,)))
        changed = operators.combine(reader, stored, sign, amount, terms[1:])
        if changed is None:
            message = f"`{terms[1].text}` does not work on `{spell(terms[:1])}`."
            raise scope.mistake("wrong-type", message, terms, "Use `=`.")
        value = changed.node
    return Node("assign", None, (target.node, value), span_of(terms))


def _refuse_baking(scope: Scope, target: Node, value: Node, terms: Terms) -> None:
    """`ac = ac + 1` would read the modified total, and store it as the base."""
    modified = target.op in ("field", "keyed") and scope.symbols.slots[target.value].modified
    if modified and value.op == "arith" and value.kids[0].bare() == target.bare():
        message = "This would make the field's present modifiers part of its base."
        raise scope.mistake("misplaced", message, terms, "Change it with `+=` or `-=`.")


def _is_assignable(node: Node) -> bool:
    if node.op == "var":
        return bool(node.value != "self" and not node.value.isdigit())
    return node.op in ("name", "field", "keyed", "mistake") and node.value not in describing.MANAGED


def _for(scope: Scope, line: Line) -> Node:
    terms = line.terms
    if len(terms) < 4 or terms[2].word != "in":
        hint = "Write `for x in LIST:` or `for x in LIST where CONDITION:`."
        raise scope.mistake("missing", "This loop is incomplete.", terms, hint)
    reader, cut = Reader(scope), find(terms, "where")
    if not reader.fit(terms[3:cut], LIST + ANY) or terms[3].word == "each":
        cut = len(terms) if reader.fit(terms[3:], LIST + ANY) else cut
    source = reader.expect(terms[3:cut], LIST + ANY, terms)
    listed = reader.fit(terms[3:cut], LIST + ANY)
    inner = scope.bind(scope.require_new(terms[1]), element(listed.type if listed else ""))
    test = Reader(inner).expect(terms[cut + 1 :], "truth", terms) if terms[cut:] else YES
    return Node("for", terms[1].text, (source, test, body(inner, line)), extent(line))


def _repeat(scope: Scope, line: Line) -> Node:
    if line.terms[-1].word != "times":
        hint = "Write `repeat 3 times:`."
        raise scope.mistake("missing", "This loop is incomplete.", line.terms, hint)
    count = Reader(scope).expect(line.terms[1:-1], "number", line.terms)
    source = Node("range", "to", (Node("const", 1), count))
    return Node("for", "_", (source, YES, body(scope, line)), extent(line))


def _return(scope: Scope, line: Line) -> Node:
    reader, terms = alone(scope, line), line.terms
    if (line.head == "return") != bool(scope.returns) or (line.head == "stop" and terms[1:]):
        hint = "A phrase with `-> type` ends with `return value`. Anything else ends with `stop`."
        raise scope.mistake("misplaced", f"`{line.head}` does not belong here.", terms, hint)
    value = (reader.expect(terms[1:], scope.returns, terms),) if scope.returns else ()
    return Node("return", None, value, span_of(terms))


def _cancel(scope: Scope, line: Line) -> Node:
    reader, terms = alone(scope, line), line.terms
    nearest = scope.nearest(EVENT)
    event = nearest.node if nearest and not terms[1:] else reader.expect(terms[1:], EVENT, terms)
    return Node("cancel", None, (event,), span_of(terms))


def _message(scope: Scope, line: Line) -> Node:
    """`refuse "why"` and `note "what happened"`."""
    text = alone(scope, line).expect(line.terms[1:], "text", line.terms)
    return Node(line.head, None, (text,), span_of(line.terms))


def requires(scope: Scope, line: Line) -> Node:
    """`requires CONDITION else "why not"`"""
    reader, terms = alone(scope, line), line.terms
    explained = len(terms) > 3 and terms[-2].word == "else" and terms[-1].kind == "text"
    condition = terms[1:-2] if explained else terms[1:]
    test = reader.expect(condition, "truth", terms)
    reason = Node("const", f"it requires {spell(condition)}")
    reason = reader.expect(terms[-1:], "text", terms) if explained else reason
    return Node("requires", None, (test, reason), span_of(terms))


def _observe(scope: Scope, line: Line) -> Node:
    """`observe VALUE`, or `observe VALUE as "label"`: what odds and simulations report."""
    reader, terms = alone(scope, line), line.terms
    labelled = len(terms) > 3 and terms[-2].word == "as" and terms[-1].kind == "text"
    value = terms[1:-2] if labelled else terms[1:]
    label = reader.expect(terms[-1:], "text", terms) if labelled else Node("const", spell(value))
    return Node("observe", None, (label, reader.infer(value, terms).node), span_of(terms))


def field_lines(scope: Scope, line: Line, owner: str) -> list[Node]:
    """One line of field lines, and those in its block."""
    reader = Reader(scope)
    nodes = describing.lines(reader, line.terms, owner)
    if nodes is None:
        raise explain.field_lines(reader, line.terms, owner)
    inner = (node for nested in line.block for node in field_lines(scope, nested, owner))
    return [*map(reader.settled, nodes), *inner]


def _change(scope: Scope, line: Line) -> Node:
    """`change THING: field lines`"""
    if not line.block:
        return _doing(scope, line)
    reader = Reader(scope)
    node = reader.expect(line.terms[1:], THING, line.terms)
    thing = reader.fit(line.terms[1:], THING)
    lines = (
        n for each in line.block for n in field_lines(scope, each, thing.type if thing else "")
    )
    return Node("describe", None, (node, *lines), extent(line))


def handlers(scope: Scope, line: Line) -> list[Node]:
    """An `on` line: one handler for each of its heads."""
    found = []
    for head in read_heads(replace(scope, returns=""), line.terms[1:], line.terms):
        kids = (head.guard, body(head.scope, line))
        found.append(Node("on", list(head.on), kids, extent(line)))
        timing.check(scope, found[-1])
    return found


def _doing(scope: Scope, line: Line) -> Node:
    """A phrase, an action, or `raise`."""
    reader, terms = Reader(scope), line.terms
    if line.head == "-" and any(term.word in ("+", "-") for term in terms[2:]):
        hint = "Put the sum in brackets: `-(a + b)`, or `+(b - a)`."
        raise scope.mistake("ambiguous", "It is not clear what this `-` covers.", terms, hint)
    found = phrases.statement(reader, terms, scope.contexts)
    if found is None and line.head in ("raise", "perform"):
        found = next((r for r in reader.readings(terms) if r.node.op == "raise"), None)
    if found is None and (action := next(describing.invocation(reader, terms), None)):
        found = Reading(action.type, Node("raise", None, (action.node,), span_of(terms)))
    if found is None:
        raise explain.statement(reader, terms)
    node = _with_riders(scope, line, found._replace(node=reader.settled(found.node))).node
    context = scope.symbols.signatures[node.value].context if node.op == "call" else ""
    return Node("do", spell(terms) if scope.is_event(context) else None, (node,), extent(line))


def _with_riders(scope: Scope, line: Line, value: Reading) -> Reading:
    """The block under a statement: rules for that one use, and lines that describe its event."""
    node = value.node
    riders: list[Node] = []
    for inner in line.block:
        if inner.head == "on":
            riders += handlers(scope, inner)
        elif node.op == "raise":
            lines = field_lines(scope, inner, value.type)
            node = node._replace(kids=(Node("describe", None, (node.kids[0], *lines), node.span),))
        else:
            hint = "The block under a phrase holds only `on` rules, for that one use."
            raise scope.mistake("misplaced", "This line does not belong here.", inner.terms, hint)
    return Reading(value.type, Node("with", None, (node, *riders), node.span) if riders else node)


def _misplaced(scope: Scope, line: Line) -> Node:
    hints = {
        "on": "`on` belongs at the top of a rule, entry or action, or under an action being used.",
        "cites": "Put it at the top of the declaration.",
        "elif": "Write `else if`.",
    }
    hint = hints.get(line.head, "It belongs at the top level of a scenario.")
    raise scope.mistake("misplaced", f"`{line.head}` does not belong here.", line.terms[0], hint)


_KEYWORDS: dict[str, Compiler] = {
    "for": _for,
    "repeat": _repeat,
    "return": _return,
    "stop": _return,
    "cancel": _cancel,
    "refuse": _message,
    "note": _message,
    "requires": requires,
    "observe": _observe,
    "change": _change,
} | dict.fromkeys(("on", "cites", "covers", "elif", "given", "expect", "rows"), _misplaced)
KEYWORDS = (*_KEYWORDS, "if", "else", "try", "let")
