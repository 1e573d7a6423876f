"""Turns each clause into a Python function, once.

The code is assembled from fixed templates. A pack's names enter it only through `identifier`, and
its texts only through `repr`, so a pack cannot say anything in Python. It runs without builtins.
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from itertools import count
from types import CodeType
from typing import Any

from rulewright.compiler.program import Clause, Node, On, Program
from rulewright.compiler.symbols import EVENT, STDLIB
from rulewright.diagnostics import Place
from rulewright.runtime.emit_expressions import Expressions, variable
from rulewright.runtime.values import RuleError, attribute


@dataclass(frozen=True)
class Code:
    clause: Clause
    code: CodeType
    needs: dict[str, tuple[str, Any]]
    """The globals that it uses, and what the engine must bind to each."""
    lines: list[int]

    def place(self, line: int) -> Place:
        declaration = self.clause.declaration
        return Place(declaration.file, self.lines[line - 1] or declaration.line)


class Library:
    """The generated code of one Program, in one flavour."""

    def __init__(self, program: Program, tracing: bool, covering: bool) -> None:
        self.program = program
        self.tracing = tracing
        self.covering = covering
        self.serials = count()
        self._names: dict[tuple[str, Any], str] = {}
        self._codes: dict[tuple[Clause, int], tuple[Code, Node | None]] = {}
        slots = program.symbols.slots.values()
        changed = (c for d in program.definitions.values() for c in d.changed or ())
        written = (u[6:] for d in program.declarations for u in d.uses if u.startswith("write "))
        self.computed = program.computed.union(
            (field.slot for field in slots if field.key or field.modified),
            (c.label for c in changed if c.role == "formula" and c.guards),
            (slot for slot in written if attribute(slot).startswith("f_")) if covering else (),
        )
        """The slots that are read through a getter."""
        self.listeners: dict[str, list[str]] = defaultdict(list)
        """The global rules that mention each event."""
        for key, definition in program.definitions.items():
            if definition.original.kind == "rule":
                for use in {u for d in definition.declarations for u in d.uses if u[:3] == "on "}:
                    self.listeners[use[3:]].append(key)

    def name(self, sort: str, what: Any) -> str:
        return self._names.setdefault((sort, what), f"G{next(self.serials)}")

    def code(self, clause: Clause, step: Node | None, keep: bool) -> Code:
        if (clause, id(step)) in self._codes:
            return self._codes[clause, id(step)][0]
        code = _Function(self, clause).build(step)
        if keep:
            self._codes[clause, id(step)] = (code, step)
        return code


@cache
def maker(attributes: tuple[str, ...]) -> CodeType:
    """Code that makes a `kind` and stores its arguments in it, which beats updating a dict."""
    stores = "".join(f" thing.{name} = {name}\n" for name in attributes)
    return _function_in(
        f"def f({', '.join(attributes)}):\n thing = kind()\n{stores} return thing", "<maker>"
    )


def _function_in(source: str, name: str) -> CodeType:
    return next(c for c in compile(source, name, "exec").co_consts if isinstance(c, CodeType))


class _Function(Expressions):
    """Writes one function. Each `do_` method writes the statement of that name."""

    def __init__(self, library: Library, clause: Clause) -> None:
        super().__init__(library, clause)
        self.text: list[str] = []
        self.lines: list[int] = []
        self.depth = 0
        self.line = clause.node.span[0]
        declaration = clause.declaration
        self.loud = library.tracing and declaration.pack != STDLIB and declaration.kind != "phrase"

    def write(self, text: str) -> None:
        self.text.append(" " * self.depth + text)
        self.lines.append(self.line)

    def build(self, step: Node | None) -> Code:
        clause = self.clause
        self.write(f"def f({', '.join(['g'] if step else self.parameters())}):")
        self.depth += 1
        if step:
            self.statement(step.kids[0])
        else:
            self.prologue()
            self.clause_body(clause.node)
        self.write("pass")
        try:
            code = _function_in("\n".join(self.text), f"<rule {next(self.library.serials)}>")
        except (SyntaxError, MemoryError, RecursionError):
            raise RuleError(
                "this is nested too deep; move part of it into a phrase", clause.place
            ) from None
        return Code(clause, code, self.needs, self.lines)

    @property
    def subject(self) -> str:
        """The variable for the thing or event that the clause belongs to."""
        return self.variable_for(self.clause.declaration.key)

    def variable_for(self, key: str) -> str:
        return variable("1" if EVENT in self.symbols.lineage(key) else "self")

    def parameters(self) -> list[str]:
        clause, key = self.clause, self.clause.declaration.key
        event = [variable(On(*clause.node.value).variable)] if clause.node.op == "on" else []
        if clause.role == "formula":
            keyed = self.symbols.slots[clause.label].key
            return [self.subject, "g", *([variable(keyed[0])] if keyed else [])]
        if clause.role == "line":
            return ["g", self.subject]
        if key.startswith("action "):
            return [self.subject, "g", "_", *event] if event else ["g", "_", self.subject]
        if signature := self.symbols.signatures.get(key):
            context = [self.variable_for(signature.context)] if signature.context else []
            return ["g", *context, *(variable(slot.name) for slot in signature.slots), *event]
        return ["g", variable("self"), *event]

    def prologue(self) -> None:
        clause = self.clause
        shape = self.symbols.shapes.get(clause.declaration.key)
        if clause.role == "formula":
            stored = f"{self.subject}.{attribute(clause.label)}"
            keyed = self.symbols.slots[clause.label].key
            self.write(
                f"v = {stored}.get({variable(keyed[0])}, UNSET)" if keyed else f"v = {stored}"
            )
            self.write("if v is not UNSET: return v")
        if shape and shape.granted_by:
            self.write(f"{variable('self')} = {self.subject}.grantor")
        if clause.role in ("body", "formula", "row") and self.branches(clause.node):
            self.write("g.steps -= 1")
            self.write("if g.steps < 0: g.spend(0)")
        for guard in clause.guards:
            self.write(f"if not {self.expression(guard)}: return SKIP")

    def branches(self, node: Node) -> bool:
        """Whether it calls more than once. Only such code can multiply work without a loop."""
        reads = (n for n in node.walk() if n.op in ("field", "keyed"))
        calls = sum(n.value in self.library.computed for n in reads)
        return calls + sum(n.op in ("call", "apply") for n in node.walk()) > 1

    def clause_body(self, node: Node) -> None:
        self.reached(node)
        if self.clause.role == "formula":
            self.write(f"return {self.expression(node)}")
        elif self.clause.role == "line" and node.op in ("set", "add"):
            # A thing that is only now being made has no past to journal.
            value, stored = node.kids[0], f"{self.subject}.{attribute(node.value)}"
            if node.op == "add":
                so_far = Node("field", node.value, (Node("var", self.subject[2:]),))
                value = Node("join", "+", (Node("unmodified", None, (so_far,)), value))
            self.write(f"{stored} = {self.expression(value)}")
        elif self.clause.role == "line":
            self.write(self.described(self.subject, [node]))
        elif node.op == "row":
            self.write(f"if not {self.expression(node.kids[0])}: return SKIP")
            self.reached(node.kids[1])
            self.write(f"return {self.expression(node.kids[1])}")
        elif node.op == "on" and not node.kids[1:]:
            self.write(f"return {self.expression(node.kids[0])}")
        elif node.op == "on":
            self.handler_body(node)
        else:
            self.statement(node)

    def handler_body(self, node: Node) -> None:
        self.write(f"if not {self.expression(node.kids[0])}: return")
        self.statement(node.kids[1])

    def reached(self, node: Node) -> None:
        if self.library.covering:
            self.write(f"g.seen.add({(self.clause.declaration.file, *node.span[:2])!r})")

    def rider(self, node: Node) -> str:
        """A rule for one use is a nested function, so it sees the variables around it."""
        name = f"rider{len(self.text)}"
        self.write(f"def {name}(g, _, {variable(On(*node.value).variable)}):")
        self.depth += 1
        self.share_variables(node)
        self.reached(node)
        self.handler_body(node)
        self.depth -= 1
        place = (
            tuple(node.value),
            node.span[0],
            self.clause.declaration.key,
            self.clause.declaration.file,
        )
        return f"({self.need('rider', place)}, {name})"

    def share_variables(self, node: Node) -> None:
        """Lets a nested function change the variables around it."""
        parts = list(node.walk())
        own = {n.value or n.kids[0].value for n in parts if n.op in ("let", "for")}
        changed = {n.kids[0].value for n in parts if n.op == "assign" and n.kids[0].op == "var"}
        for outer in sorted(changed - own):
            self.write(f"nonlocal {variable(outer)}")

    def statement(self, node: Node) -> None:
        self.line = node.span[0] or self.line
        if node.op != "block":
            self.reached(node)
        getattr(self, "do_" + node.op, self.do_expression)(node, *node.kids)

    def nested(self, head: str, body: Node) -> None:
        self.write(head)
        self.depth += 1
        self.statement(body)
        self.write("pass")
        self.depth -= 1

    def do_expression(self, node: Node, *_: Node) -> None:
        self.write(self.expression(node))

    def do_block(self, _: Node, *statements: Node) -> None:
        for statement in statements:
            self.statement(statement)

    def do_do(self, node: Node, call: Node) -> None:
        if self.loud and node.value:
            phrase = self.library.program.definitions[
                (call.kids[0] if call.op == "with" else call).value
            ]
            if "has quiet" not in phrase.original.uses:
                self.write(f"g.tracer.say('rule', {node.value!r})")
        if self.library.tracing or self.library.covering or not self.only_notes(call):
            self.write(self.expression(call))

    def only_notes(self, node: Node, in_library: bool = False) -> bool:
        """Whether a statement does nothing unless there is a trace."""
        if node.op == "call":
            phrase = self.library.program.definitions[node.value]
            plain = (
                phrase.original.pack == STDLIB
                and phrase.changed is None
                and all(map(self.is_plain, node.kids))
            )
            return plain and self.only_notes(phrase.clauses[-1].node, True)
        if node.op == "for":  # Only the library's loops are known to roll no dice.
            return in_library and self.only_notes(node.kids[2], in_library)
        if node.op == "block":
            return all(self.only_notes(kid, in_library) for kid in node.kids)
        return node.op == "note"

    def do_let(self, _: Node, target: Node, value: Node) -> None:
        code = self.expression(value)
        self.write(
            f"name(g, {target.value!r}, {code})"
            if target.op == "name"
            else f"{variable(target.value)} = {code}"
        )

    def do_assign(self, node: Node, target: Node, value: Node) -> None:
        if target.op in ("var", "name"):
            self.do_let(node, target, value)
            return
        if value.kids and value.kids[0].op == "unmodified":  # `+=` finds its target only once.
            kids = (self.held(kid, f"part {i}") for i, kid in enumerate(target.kids))
            target = target._replace(kids=tuple(kids))
            value = value._replace(kids=(Node("unmodified", None, (target,)), *value.kids[1:]))
        owner, *key = map(self.expression, target.kids)
        if self.library.tracing or key:
            arguments = f"{self.expression(value)}, {key[0] if key else 'UNSET'}, {self.loud}"
            self.write(f"store(g, {owner}, {target.value!r}, {arguments})")
        else:
            name = attribute(target.value)
            self.write(f"it, v = {owner}, {self.expression(value)}")
            if not self.is_certain(target.kids[0]):
                self.write(f"if it is None or it.frozen: g.put(it, {name!r}, v)")
            self.write(f"g.journal.append((it, {name!r}, it.{name}))")
            if self.symbols.slots[target.value].roles:  # Other rules apply once a role changes.
                self.write(f"g.version += it.{name} is not v")
            self.write(f"it.{name} = v")

    def held(self, node: Node, name: str) -> Node:
        if self.is_plain(node):
            return node
        self.write(f"{variable(name)} = {self.expression(node)}")
        return Node("var", name)

    def do_if(self, _: Node, *parts: Node) -> None:
        for i in range(0, len(parts) - 1, 2):
            self.line = parts[i].span[0] or self.line
            self.nested(f"{'elif' if i else 'if'} {self.expression(parts[i])}:", parts[i + 1])
        if len(parts) % 2:
            self.nested("else:", parts[-1])

    def do_for(self, node: Node, items: Node, test: Node, body: Node) -> None:
        head = f"for {variable(node.value)} in {self.paid_for(items)}:"
        self.nested(head, body if test.is_yes else Node("if", None, (test, body)))

    def do_try(self, _: Node, body: Node, *otherwise: Node) -> None:
        mark = f"mark{len(self.text)}"
        self.write(f"{mark} = g.mark(), {'len(g.tracer.steps)' if self.library.tracing else 0}")
        self.nested("try:", body)
        self.write("except Refusal:")
        self.depth += 1
        self.write(f"refused(g, *{mark})")
        self.do_block(body, *otherwise)
        self.depth -= 1

    def do_return(self, _: Node, *value: Node) -> None:
        self.write(f"return {self.expression(value[0]) if value else ''}")

    def do_cancel(self, _: Node, event: Node) -> None:
        self.write(f"cancel(g, {self.expression(event)})")

    def do_refuse(self, _: Node, reason: Node) -> None:
        self.write(f"raise g.refusal({self.expression(reason)})")

    def do_requires(self, _: Node, test: Node, reason: Node) -> None:
        self.write(f"if not {self.expression(test)}: raise g.refusal({self.expression(reason)})")

    def do_note(self, _: Node, text: Node) -> None:
        if self.library.tracing:
            self.write(f"note(g, lambda: {self.expression(text)})")

    def do_observe(self, _: Node, label: Node, value: Node) -> None:
        self.write(f"observe(g, {self.expression(label)}, {self.expression(value)})")

    # A scenario's own statements go to its director.

    def do_script(self, node: Node, *faces: Node) -> None:
        self.write(f"g.director.script({node.value!r}, {' + '.join(map(self.expression, faces))})")

    def do_answer(self, node: Node, *meanings: Node) -> None:
        self.write(f"g.director.will_answer({node.value!r}, {self.op_list(node, *meanings)})")

    def do_defaults(self, _: Node) -> None:
        self.write("g.director.use_defaults()")

    def do_expect(self, node: Node, test: Node) -> None:
        if test.op == "compare":
            sides = ", ".join(map(self.expression, test.kids))
            self.write(f"g.director.compare({node.value!r}, {self.line}, {test.value!r}, {sides})")
        else:
            self.write(f"g.director.expect({node.value!r}, {self.line}, {self.expression(test)})")

    def do_refusal(self, node: Node, reason: Node, body: Node) -> None:
        name = f"attempt{len(self.text)}"
        self.write(f"def {name}():")
        self.depth += 1
        self.share_variables(body)
        self.statement(body)
        self.write("pass")
        self.depth -= 1
        self.write(
            f"g.director.refusal({node.value!r}, {node.span[0]}, {self.expression(reason)}, {name})"
        )

    def do_happened(self, node: Node, times: Node, *heads: Node) -> None:
        tests = []
        for head in heads:
            on = On(*head.value)
            test = f"lambda {variable(on.variable)}: {self.expression(head.kids[0])}"
            tests.append(f"({self.need('kind', on.event)}, {test})")
        arguments = f"{self.expression(times)}, [{', '.join(tests)}]"
        self.write(f"g.director.happened({node.value!r}, {self.line}, {arguments})")

    def do_odds(self, node: Node, value: Node) -> None:
        self.write(f"g.director.odds({tuple(node.value)!r}, {self.line}, {self.expression(value)})")
