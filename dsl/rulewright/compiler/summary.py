"""Summarises what a declaration's clauses use, so that later passes need not decode them.

Each use is a verb and a key or slot: `read`, `write`, `compute` (gives a live formula), `call`,
`make`, `name` (mentions or tests for), `on` (handles the event), and `has` with an operation such
as `expect` or `ask`.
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
_NOTABLE = ("expect", "refusal", "happened", "odds", "observe", "ask", "note", "quiet")


def uses(clauses: Iterable[tuple[str, str, Node]]) -> frozenset[str]:
    found: set[str] = set()
    for role, label, node in clauses:
        if role == "formula":
            found.add(f"write {label}" if node.op in LITERALS else f"compute {label}")
        found.update(_uses(node))
    return frozenset(found)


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
    elif node.op == "assign" and kids[0].op in ("field", "keyed"):
        yield f"write {kids[0].value}"
        kids = (*kids[0].kids, kids[1])
    for kid in kids:
        yield from _uses(kid)
