"""Summarises what a declaration's clauses use, so that later passes need not decode them.

Each use is a verb and a key or slot: `read`, `write`, `compute` (gives a live formula), `call`,
`make`, `name` (mentions or tests for), `on` (handles the event), and `has` with an operation such
as `expect` or `ask`. Two more serve the cross-checks: `hand ENTRY>SINK` (gives an entry to a phrase
or a slot, or to nothing named, and not just to a test), and `derive SLOT<NEED` (see `needs`).
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from rulewright.compiler.program import Node

LITERALS = ("const", "member", "dice")
_VERBS = {
    **dict.fromkeys(("field", "keyed"), "read"),
    **dict.fromkeys(("set", "give", "add", "setkey"), "write"),
    **dict.fromkeys(("call", "apply"), "call"),
    **dict.fromkeys(("entry", "isa", "cast", "only", "attached", "catalogue"), "name"),
    "new": "make",
}
_NOTABLE = ("expect", "refusal", "happened", "odds", "observe", "ask", "note", "quiet", "another")
_SINKS = ("call", "apply", "set", "give", "add", "setkey")
_TESTS = ("like", "bears", "compare", "in", "isa", "has", "field", "keyed", "attached", "text")
_CARRIERS = ("list", "choose", "join", "cast")


def uses(clauses: Iterable[tuple[str, str, Node]]) -> frozenset[str]:
    found: set[str] = set()
    for role, label, node in clauses:
        if role == "formula":
            found.add(f"write {label}" if node.op in LITERALS else f"compute {label}")
            found.update(f"derive {label}<{need}" for need in needs(node, ("self", "1")))
        if role == "on" and is_impersonal(node):
            found.add("has impersonal")
        found.update(_uses(node), _handed(node, label if role == "formula" else ""))
    return frozenset(found)


def needs(node: Node, names: tuple[str, ...]) -> Iterator[str]:
    """The slots read from a named thing, and `PHRASE#POSITION` where it is an argument."""
    for part in node.walk():
        for i, kid in enumerate(part.kids) if part.op in ("field", "call") else ():
            if kid.op == "game" or (kid.op == "var" and kid.value in names):
                yield part.value if part.op == "field" else f"{part.value}#{i}"


def _handed(node: Node, sink: str | None) -> Iterator[str]:
    if node.op == "entry" and sink is not None:
        yield f"hand {node.value}>{sink}"
    elif node.op in _SINKS:
        sink = node.value
    elif node.op == "assign" and node.kids[0].op in ("field", "keyed"):
        sink = node.kids[0].value
    elif node.op not in _CARRIERS:
        sink = None if node.op in _TESTS else ""
    for kid in node.kids:
        yield from _handed(kid, sink)


def _uses(node: Node) -> Iterator[str]:
    kids = node.kids
    if node.op in _VERBS:
        yield f"{_VERBS[node.op]} {node.value}"
    elif node.op in _NOTABLE:
        yield f"has {node.op}"
    elif node.op == "has":
        yield from (f"name {key}" for key in node.value)
    elif node.op == "on":
        yield f"on {node.value[0]}"
        if is_never(kids[0]):
            yield "has never"
    elif node.op == "assign" and kids[0].op in ("field", "keyed"):
        yield f"write {kids[0].value}"
        kids = (*kids[0].kids, kids[1])
    for kid in kids:
        yield from _uses(kid)


def is_impersonal(on: Node) -> bool:
    """Whether an `on` line does more than keep books, and says nothing about who or when."""
    if on.op != "on" or any(test.op != "call" or test.kids[1:] for test in on.kids[0].kids):
        return False
    return any(statement.op == "do" for statement in on.kids[1].kids)


def is_never(test: Node) -> bool:
    """Whether a condition is plainly false: `no`, `x and not x`, or `x is a and x is b`."""
    parts = list(_conjuncts(test))
    pinned: dict[object, object] = {}
    for part in parts:
        if part.op == "compare" and part.value == "==" and part.kids[1].op in LITERALS:
            subject, value = map(_plain, part.kids)
            if pinned.setdefault(subject, value) != value:
                return True
    denied = {_plain(part.kids[0]) for part in parts if part.op == "not"}
    return any(
        part[:2] == ("const", False) or (denied and _plain(part) in denied) for part in parts
    )


def _conjuncts(test: Node) -> Iterator[Node]:
    if test.op != "and":
        yield test
    for kid in test.kids if test.op == "and" else ():
        yield from _conjuncts(kid)


def _plain(node: Node) -> object:
    """Equal for two expressions that must give one value. A roll or a question equals none."""
    if node.op == "ask" or (node.op == "call" and node.value.startswith("phrase roll")):
        return object()
    return node.op, str(node.value), tuple(map(_plain, node.kids))
