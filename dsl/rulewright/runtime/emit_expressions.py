"""Python source for each kind of expression. `emit` explains why this is safe."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from rulewright import limits
from rulewright.compiler.program import Clause, Node
from rulewright.compiler.symbols import STDLIB
from rulewright.runtime.values import attribute, identifier

if TYPE_CHECKING:
    from rulewright.runtime.emit import Library

_TEMPLATES = {
    "game": "g.world",
    "inplay": "g.table.in_play",
    "not": "(not {0})",
    "choose": "({1} if {0} else {2})",
    "weigh": "weighed(g, {0})",
    "bears": "bears({0}, {1})",
    "todice": "of({0})",
    "filled": "({0} or {1})",
    "another": "another(g, {0})",
    "raise": "g.run({0})",
}
_WITH_KIND = {
    "entry": "entry({kind})",
    "isa": "isinstance({0}, {kind})",
    "attached": "attached({0}, {kind})",
    "only": "tuple([t for t in g.each({0}) if isinstance(t, {kind})])",
    "ongoing": "nearest(g.stack, {kind})",
    "last": "nearest(g.history, {kind})",
}
# The commonest native phrases, written in place. Each must agree with its `NATIVES` entry.
_INLINE = {
    "count": "len({0})",
    "roll": "g.roll({0})",
    "flat": "{0}.flat",
    "dice_count": "{0}.count",
    "sum": "bounded(sum(g.each({0})))",
    "multiply_dice": "reshape({0}, {1})",
    "keep_highest": "reshape({0}, 1, 0, ('k', 'h', max({1}, 0)))",
    "origin": "(g.rule.name if g.rule else '')",
    "carrier": "g.carrier",
}
_SIMPLE = ("const", "var", "member", "dice")


def variable(name: str) -> str:
    return "v_" + identifier(name)


class Expressions:
    """Each `op_` method gives the source for the expression of that name."""

    def __init__(self, library: Library, clause: Clause) -> None:
        self.library = library
        self.symbols = library.program.symbols
        self.clause = clause
        self.needs: dict[str, tuple[str, Any]] = {}
        self.kept = clause.role != "formula"
        self.inlined: list[dict[str, str]] = []

    def need(self, sort: str, what: Any) -> str:
        name = self.library.name(sort, what)
        self.needs[name] = (sort, what)
        return name

    def rider(self, node: Node) -> str:
        raise NotImplementedError

    def expression(self, node: Node) -> str:
        if node.op in _TEMPLATES:
            return _TEMPLATES[node.op].format(*map(self.expression, node.kids))
        if node.op in _WITH_KIND:
            kind = self.need("kind", node.value)
            return _WITH_KIND[node.op].format(*map(self.expression, node.kids), kind=kind)
        source: str = getattr(self, "op_" + node.op)(node, *node.kids)
        return source

    def op_const(self, node: Node) -> str:
        return f"({node.value!r})"

    def op_member(self, node: Node) -> str:
        return self.need(
            "literal", (node.op, node.value if node.op == "dice" else tuple(node.value))
        )

    op_dice = op_member

    def op_zero(self, node: Node) -> str:
        return self.need(node.op, node.value)

    op_members = op_zero

    def op_catalogue(self, node: Node) -> str:
        return f"tuple([entry(k) for k in {self.need('catalogue', node.value)}])"

    def op_var(self, node: Node) -> str:
        return self.inlined[-1][node.value] if self.inlined else variable(node.value)

    def op_name(self, node: Node) -> str:
        return f"g.table.names[{node.value!r}]"

    def op_field(self, node: Node, owner: Node, *key: Node, getter: str = "r_") -> str:
        thing = self.expression(owner)
        if not self.is_certain(owner):
            self.need("slot", node.value)
            thing = f"({thing} or N)"
        stored = f"{thing}.{attribute(node.value)}"
        if node.value not in self.library.computed:
            return stored
        arguments = ", ".join(["g", *map(self.expression, key)])
        worked_out = f"{thing}.{getter}{attribute(node.value)}({arguments})"
        if key or not self.is_certain(owner) or self.symbols.slots[node.value].modified:
            return worked_out
        return f"({worked_out} if {stored} is UNSET else {stored})"

    def is_certain(self, owner: Node) -> bool:
        """Whether it is the game or an event at hand, which are neither nothing nor frozen."""
        at_hand = owner.op == "var" and owner.value.isdigit() and not self.inlined
        return owner.op == "game" or bool(at_hand)

    op_keyed = op_field

    def op_unmodified(self, _: Node, target: Node) -> str:
        if target.op in ("field", "keyed"):
            return self.op_field(target, *target.kids, getter="b_")
        return self.expression(target)

    def op_call(self, node: Node, *arguments: Node) -> str:
        given = [self.expression(argument) for argument in arguments]
        return (
            self.inline(node, given)
            or f"{self.need('call', node.value)}({', '.join(['g', *given])})"
        )

    def inline(self, node: Node, given: list[str]) -> str:
        """A one-line phrase of the standard library, in place, where that changes nothing."""
        definition = self.library.program.definitions[node.value]
        if (
            definition.original.pack != STDLIB
            or definition.changed is not None
            or self.library.covering
        ):
            return ""
        body, signature = definition.clauses[-1].node, self.symbols.signatures[node.value]
        if body.op == "native":
            return _INLINE.get(body.value, "").format(*given)
        if body.op != "return" or signature.context or len(self.inlined) > 2:
            return ""
        parts = list(body.walk())
        uses = [part.value for part in parts if part.op == "var"]
        loops = ("any", "each", "first", "sort", "only")
        binds = any(p.op in loops and not (p.op == "first" and p.kids[1].is_yes) for p in parts)
        in_order = uses == [slot.name for slot in signature.slots]
        if in_order and body.kids[0].op == "bears" and node.kids[1].op == "entry":
            return f"(attached({given[0]}, {self.need('kind', node.kids[1].value)}) is not None)"
        straight = in_order and len(given) == 1 and len(parts) < 6
        if binds or len(parts) > 12 or not (straight or all(map(self.is_plain, node.kids))):
            return ""
        self.inlined.append(
            {slot.name: code for slot, code in zip(signature.slots, given, strict=True)}
        )
        source = self.expression(body.kids[0])
        self.inlined.pop()
        return source

    def op_list(self, _: Node, *items: Node) -> str:
        return "(" + "".join(self.expression(item) + ", " for item in items) + ")"

    def op_text(self, _: Node, *pieces: Node) -> str:
        pieces = tuple(piece for piece in pieces if piece.value != "")
        if len(pieces) == 1:
            return f"show(g, {self.expression(pieces[0])})"
        return (
            "sized(''.join([" + ", ".join(f"show(g, {self.expression(p)})" for p in pieces) + "]))"
        )

    def op_and(self, node: Node, *parts: Node) -> str:
        return "(" + f" {node.op} ".join(map(self.expression, parts)) + ")"

    op_or = op_and

    def op_compare(self, node: Node, a: Node, b: Node) -> str:
        if b.op == "const" and b.value is None and node.value in ("==", "!="):
            return f"({self.expression(a)} is {'not ' * (node.value == '!=')}None)"
        side = self.ranked if node.value in ("<", "<=", ">", ">=") else self.expression
        return f"({side(a)} {node.value} {side(b)})"

    def ranked(self, node: Node) -> str:
        """In an order, `nothing` stands where an unset field does: with the scale's first."""
        source = self.expression(node)
        return source if self.is_number(node) else f"({source} or 0)"

    def is_number(self, node: Node) -> bool:
        if node.op in ("field", "keyed"):
            return self.symbols.slots[node.value].type == "number"
        if node.op == "call":
            return self.symbols.signatures[node.value].result == "number"
        return node.op in ("arith", "member") or (node.op == "const" and node.value is not None)

    def op_like(self, _: Node, a: Node, b: Node) -> str:
        first, second = self.expression(a), self.expression(b)
        if self.is_plain(a) and self.is_plain(b):
            return f"({first} is {second} or like({first}, {second}))"
        return f"like({first}, {second})"

    def op_in(self, node: Node, item: Node, items: Node) -> str:
        source = self.expression(items) if items.op == "list" else self.paid_for(items, 50)
        if node.value:  # Things, which may be copies of the entries listed, or the reverse.
            return f"among({self.expression(item)}, {source}, {item.op == 'entry'})"
        return f"({self.expression(item)} in {source})"

    def op_cast(self, node: Node, thing: Node) -> str:
        source, kind = self.expression(thing), self.need("kind", node.value)
        if self.is_plain(thing):
            return f"({source} if isinstance({source}, {kind}) else None)"
        return f"cast({source}, {kind})"

    def op_has(self, node: Node, thing: Node) -> str:
        kinds = "".join(self.need("kind", key) + ", " for key in node.value)
        return f"(attached({self.expression(thing)}, ({kinds})) is not None)"

    def op_arith(self, node: Node, a: Node, b: Node) -> str:
        sign = {"+": "+", "-": "-", "*": "*", "/": "//"}[node.value]
        source = f"({self.expression(a)} {sign} {self.expression(b)})"
        # A sum can only run away if it is kept and fed back in, so only those are checked.
        small = any(side.op == "const" and abs(side.value) <= limits.COLLECTION for side in (a, b))
        runs_away = sign == "*" or (sign != "//" and self.kept and not small)
        if runs_away and self.is_plain(a) and self.is_plain(b):
            within = f"{-limits.INTEGER} < {source} < {limits.INTEGER}"
            return f"({source} if {within} else bounded{source})"
        return "bounded" + source if runs_away else source

    def op_pool(self, node: Node, a: Node, b: Node) -> str:
        return f"combine({node.value!r}, {self.expression(a)}, {self.expression(b)})"

    def op_shift(self, node: Node, member: Node, steps: Node) -> str:
        sign = "-" if node.value == "-" else ""
        return f"shifted({self.expression(member)}, {sign}{self.expression(steps)})"

    def op_join(self, node: Node, a: Node, b: Node) -> str:
        first, second = self.expression(a), self.expression(b)
        return (
            f"joined(g, {first}, {second})"
            if node.value == "+"
            else f"without(g, {first}, {second})"
        )

    def op_range(self, _: Node, low: Node, high: Node) -> str:
        numbers = (
            f"range({self.expression(low)}, {self.expression(high)} + 1)[:{limits.COLLECTION + 1}]"
        )
        return f"g.each(tuple(sized({numbers})))"

    def op_extreme(self, node: Node, *values: Node) -> str:
        numeric = any(self.is_number(value) and value.op != "member" for value in values)
        key = "" if numeric else ", key=standing"
        choose = "max" if node.value == "max" else "min"
        return f"{choose}({', '.join(map(self.expression, values))}{key})"

    def loop(self, node: Node, items: Node, test: Node) -> str:
        return f"for {variable(node.value)} in {self.paid_for(items)} if {self.expression(test)}"

    def paid_for(self, items: Node, free: int = 2) -> str:
        """A list to loop over. One of fewer than `free` items cannot multiply the work."""
        source = self.expression(items)
        if self.is_plain(items):
            return f"({source} if len({source}) < {free} else g.each({source}))"
        return f"g.each({source})"

    def op_each(self, node: Node, items: Node, test: Node, value: Node) -> str:
        return f"tuple([{self.expression(value)} {self.loop(node, items, test)}])"

    def op_any(self, node: Node, items: Node, test: Node, _: Node) -> str:
        found = f"any(True {self.loop(node, items, test)})"
        is_plain = self.is_plain(items)
        return f"({self.expression(items)} != () and {found})" if is_plain else found

    def is_plain(self, node: Node) -> bool:
        """Whether it only reads stored values, so that it can be written out twice."""
        if node.op == "field":
            return node.value not in self.library.computed and self.is_plain(node.kids[0])
        return node.op in (*_SIMPLE, "game") and not (node.op == "var" and self.inlined)

    def op_first(self, node: Node, items: Node, test: Node, zero: Node) -> str:
        if test.is_yes:
            return f"({self.expression(items)} or ({self.expression(zero)},))[0]"
        found = f"({variable(node.value)} {self.loop(node, items, test)})"
        return f"next({found}, {self.expression(zero)})"

    def op_sort(self, node: Node, items: Node, key: Node) -> str:
        order = f"lambda {variable(node.value)}: standing({self.expression(key)})"
        return f"tuple(sorted(g.each({self.expression(items)}), key={order}))"

    def op_ask(self, node: Node, *parts: Node) -> str:
        return f"g.ask({node.value!r}, {', '.join(map(self.expression, parts))})"

    def op_with(self, _: Node, work: Node, *rules: Node) -> str:
        riders = "(" + "".join(self.rider(rule) + ", " for rule in rules) + ")"
        if work.op == "raise":
            return f"g.run({self.expression(work.kids[0])}, {riders})"
        return f"g.within({riders}, lambda: {self.expression(work)})"

    def op_enter(self, node: Node, thing: Node) -> str:
        return f"enter(g, {node.value!r}, {self.expression(thing)})"

    def op_new(self, node: Node) -> str:
        return f"g.make({self.need('kind', node.value)})"

    def op_describe(self, _: Node, thing: Node, *lines: Node) -> str:
        """A new event gets its roles and arguments first, so that its own lines can use them."""
        if thing.op != "new":
            source = self.expression(thing)
            is_fresh = thing.op in ("describe", "enter", "another")
            return self.described(source if is_fresh else f"changeable(g, {source})", lines)
        early = [line for line in lines if line.op == "give" or line.span[0] == 0]
        late = [line for line in lines if line not in early]
        definitions = self.library.program.definitions
        lineage = (definitions[k] for k in self.symbols.lineage(thing.value) if k in definitions)
        if any(d.removed or any(clause.role == "line" for clause in d.clauses) for d in lineage):
            return self.described(f"g.prepare({self.made(thing.value, early)})", late)
        return self.made(thing.value, early + late)

    def made(self, kind: str, lines: list[Node]) -> str:
        """The leading lines that only store a value are the arguments of one small function."""
        plain: dict[str, str] = {}
        for line in lines:
            has_formula = line.op in ("give", "add") and line.value in self.library.computed
            if (
                line.op not in ("set", "give", "add")
                or has_formula
                or attribute(line.value) in plain
            ):
                break
            plain[attribute(line.value)] = self.expression(line.kids[0])
        maker = self.need("maker", (kind, *plain))
        return self.described(f"{maker}({', '.join(plain.values())})", lines[len(plain) :])

    def described(self, source: str, lines: Sequence[Node]) -> str:
        """Each line wraps the source so far."""
        for line in lines:
            if line.op == "end":  # A line that a mutant has dropped.
                continue
            given = [self.expression(kid) for kid in line.kids]
            if line.op == "give":
                source = f"give({source}, {attribute(line.value)!r}, {given[0]})"
            elif line.op == "apply":
                declaration = self.clause.declaration
                place = f"{declaration.file}:{line.span[0]}" if declaration.kind != "phrase" else ""
                arguments = ", ".join([self.need("call", line.value), *given])
                source = f"apply(g, {source}, {place!r}, {arguments})"
            elif line.op == "add":
                source = f"append(g, {source}, {line.value!r}, {given[0]})"
            else:
                source = f"store(g, {source}, {line.value!r}, {', '.join(reversed(given))})"
        return source
