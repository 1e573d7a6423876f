"""Rule and branch coverage: what no passing scenario ever ran."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from rulewright.compiler.program import Declaration, Node
from rulewright.testing.mutation import Lab, Position


class Branch(NamedTuple):
    """A clause, or a block that may or may not run: under `on`, `if`, `else`, `for` or `try`."""

    declaration: Declaration
    line: int
    ran: bool
    within_reach: bool
    """Whether what encloses it ran, so that it is worth listing by itself."""


def branches(lab: Lab, only: Sequence[str], seen: Container[Position]) -> Iterator[Branch]:
    """Those of the pack's own rules. One `on` line with several heads counts once."""

    def visit(owner: Declaration, node: Node, within_reach: bool) -> Iterator[Branch]:
        if node.op == "block" and node.kids:
            ran = (owner.file, *node.kids[0].span[:2]) in seen
            yield Branch(owner, node.span[0], ran, within_reach)
            within_reach = ran
        for kid in node.kids:
            yield from visit(owner, kid, within_reach)

    for declaration in lab.own(only):
        nodes = {c.node.span: c.node for c in lab.in_force(declaration) if c.node.span[0]}
        for node in nodes.values():
            if any(part.op == "block" for part in (node, *node.kids)):
                yield from visit(declaration, node, True)
            else:
                start = node.kids[1] if node.op == "row" else node
                ran = (declaration.file, *start.span[:2]) in seen
                yield Branch(declaration, node.span[0], ran, True)
