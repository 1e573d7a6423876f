"""Each kind of statement, as sentences."""

from __future__ import annotations

from collections.abc import Sequence

from rulewright.analysis.english.expressions import Expressions
from rulewright.analysis.english.prose import VARIABLE, Sentence, plain, predicate, term, words
from rulewright.compiler.program import Node, On

_ONE_LINE = 150


def nest(head: str, steps: Sequence[Sentence], joint: str = ": ") -> Sentence:
    """One short step runs on from its heading. More are listed under it."""
    if len(steps) > 1 or (steps and (steps[0].steps or len(steps[0].prose) > _ONE_LINE)):
        return Sentence(head, tuple(steps))
    return Sentence(head + joint + (steps[0].prose if steps else "nothing happens"))


class Statements(Expressions):
    """Each `do_` method reads the statement of that name."""

    def steps(self, node: Node) -> list[Sentence]:
        method = getattr(self, "do_" + node.op, None)
        said = method(node, *node.kids) if method else self.say(node)
        return [Sentence(said)] if isinstance(said, str) else said

    def do_block(self, _: Node, *statements: Node) -> list[Sentence]:
        """Notes are for the trace, and are read only where there is nothing else."""
        acting = [statement for statement in statements if statement.op != "note"]
        return [
            sentence for statement in acting or statements for sentence in self.steps(statement)
        ]

    def do_do(self, _: Node, work: Node) -> list[Sentence]:
        return self.steps(work)

    def do_with(self, _: Node, work: Node, *riders: Node) -> list[Sentence]:
        return self.with_riders(self.steps(work)[0].prose, riders)

    def with_riders(self, prose: str, riders: Sequence[Node]) -> list[Sentence]:
        rules = tuple(sentence for rider in riders for sentence in self.steps(rider))
        return [Sentence(f"{prose}. For that alone" if rules else prose, rules)]

    def do_raise(self, _: Node, event: Node) -> str:
        made = event
        while made.op == "describe":
            made = made.kids[0]
        written_out = made.op == "new" and made.value.startswith("action ")
        return self.say(event) if written_out else f"resolve {self.say(event)}"

    def do_if(self, _: Node, *kids: Node) -> list[Sentence]:
        found = [
            nest(f"{'otherwise, if' if i else 'if'} {self.claim(test)}", self.steps(body), ", ")
            for i, (test, body) in enumerate(zip(kids[::2], kids[1::2], strict=False))
        ]
        return found + ([nest("otherwise", self.steps(kids[-1]), ", ")] if len(kids) % 2 else [])

    def do_try(self, _: Node, attempt: Node, *fallback: Node) -> list[Sentence]:
        refused = [nest("if that is refused", self.steps(body), ", ") for body in fallback]
        return [nest("if the rules allow it", self.steps(attempt), ", "), *refused]

    def do_for(self, node: Node, items: Node, _: Node, body: Node) -> list[Sentence]:
        if node.value == "_" and items.op == "range":
            return [nest(f"{self.operand(items.kids[1])} times over", self.steps(body))]
        return [nest(f"for each {self.search(node)}", self.steps(body), ", ")]

    def do_let(self, _: Node, name: Node, value: Node) -> list[Sentence]:
        riders = value.kids[1:] if value.op == "with" else ()
        value = value.kids[0] if riders else value
        if value.op == "raise":
            prose = f"{self.do_raise(value, value.kids[0])}, and call that {self.say(name)}"
        else:
            prose = f"let {self.say(name)} be {self.value(value)}"
        return self.with_riders(prose, riders)

    def value(self, node: Node) -> str:
        tests = ("and", "or", "not", "compare", "like", "in", "bears", "isa", "has", "any")
        is_truth = node.op in tests or (node.op == "ask" and node.value == "truth")
        if node.op == "call":
            is_truth = self.symbols.signatures[node.value].result == "truth"
        return f"whether {self.claim(node)}" if is_truth else self.say(node)

    def do_assign(self, _: Node, target: Node, value: Node) -> str:
        name = self.say(target)
        if value.kids and value.kids[0].op == "unmodified":
            amount, adding = self.say(value.kids[1]), value.value == "+"
            if value.op == "join":
                return f"add {amount} to {name}" if adding else f"remove {amount} from {name}"
            return f"{name} goes {'up' if adding else 'down'} by {amount}"
        if target.op == "field" and value.op == "const" and isinstance(value.value, bool):
            said = predicate(self.field(target).name, not value.value)
            return f"from now on, {self.say(target.kids[0])} {said}"
        if name == self.say(value):
            return f"{name} is settled"
        return f"{name} becomes {self.value(value)}"

    def do_return(self, _: Node, *value: Node) -> str:
        return f"the result is {self.value(value[0])}" if value else "stop here"

    def do_cancel(self, _: Node, event: Node) -> str:
        return f"{self.say(event)} is cancelled"

    def do_refuse(self, _: Node, reason: Node) -> str:
        return f"this is not allowed ({self.say(reason)})"

    def do_requires(self, _: Node, test: Node, reason: Node) -> str:
        if test.op == "const" and not test.value:
            return self.do_refuse(_, reason)
        return f"allowed only if {self.claim(test)}"

    def do_note(self, _: Node, text: Node) -> str:
        return f"announce {self.say(text)}"

    def do_observe(self, _: Node, _label: Node, value: Node) -> str:
        return f"record {self.value(value)}"

    def do_describe(self, node: Node, *_: Node) -> str:
        return f"change {self.say(node)}"

    def do_native(self, _: Node) -> str:
        return "this is built in"

    def do_on(self, node: Node, *_: Node) -> list[Sentence]:
        return [self.handler([node])]

    def handler(self, nodes: Sequence[Node], guards: Sequence[Node] = ()) -> Sentence:
        """The `on` nodes of one line: several heads, with one condition and one body."""
        outer, heads, conditions = dict(self.events), [], []
        for node in nodes:
            on = On(*node.value)
            self.events[on.variable] = on.event
            head, tests = self.head(on, node.kids[0])
            heads.append(head)
            conditions.append(" and ".join(map(self.condition, (*tests, *guards))))
        if len(set(conditions)) > 1:
            heads = [f"{h} (if {c})" if c else h for h, c in zip(heads, conditions, strict=True)]
        shared = f", if {conditions[0]}" if conditions[0] and len(set(conditions)) == 1 else ""
        prose = ", or ".join(heads) + shared
        body = nodes[-1].kids[1:]
        sentence = nest(prose, self.steps(body[0])) if body else Sentence(prose)
        self.events = outer
        return sentence

    def condition(self, test: Node) -> str:
        return f"({self.claim(test)})" if test.op == "or" else self.claim(test)

    def head(self, on: On, guard: Node) -> tuple[str, list[Node]]:
        """When a rule applies, and the tests that are left to say."""
        shape, name = self.symbols.shapes[on.event], self.name(on.event)
        head = f"on any use of {name}" if shape.sort == "action" else f"on any {name}"
        head = f"when working out the {name}" if "modifies" in shape.flags else head
        roles, left = "", []
        for test in guard.kids if guard.op == "and" else ():
            if test.op == "call" and test.value == on.trigger:
                context = bool(self.symbols.signatures[on.trigger].context)
                wording = self.phrase(on.trigger, test.kids[context:-1])
                head = f"on {term(plain(wording), on.trigger)}"
            elif role := self.role(on, test):
                roles += f" {role}"
            else:
                left.append(test)
        when = "while" if on.stage.endswith("ing") else "once"
        stage = f" ({when} {term(words(on.stage), VARIABLE)})" if on.stage else ""
        return head + roles + stage, left

    def role(self, on: On, test: Node) -> str:
        subject = test.kids[0] if test.op in ("like", "isa") else test
        if subject is test or subject.op != "field" or subject.kids[0][:2] != ("var", on.variable):
            return ""
        roles = self.field(subject).roles
        who = self.one(test.value) if test.op == "isa" else self.say(test.kids[1])
        return f"{roles[0]} {who}" if roles else ""
