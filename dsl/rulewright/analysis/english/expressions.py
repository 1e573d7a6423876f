"""Each kind of expression, in words."""

from __future__ import annotations

import re
from collections.abc import Sequence

from rulewright.analysis.english.prose import (
    VARIABLE,
    article,
    listing,
    literal,
    predicate,
    term,
    words,
)
from rulewright.analysis.english.wordings import (
    denied,
    is_gm,
    pronouns,
    telling_word,
    wordings_by_key,
)
from rulewright.compiler.program import Declaration, Node, Program
from rulewright.compiler.symbols import LIST, Field, Slot, type_name

BEARER = "kind thing.bearer"
_TEMPLATES = {
    "game": "the game",
    "inplay": "everything in play",
    "described": "it",
    "todice": "{0}",
    "filled": "{0}",
    "weigh": "{0}",
    "unmodified": "{0}",
    "enter": "{0}",
    "with": "{0}",
    "cast": "{0}",
    "raise": "{0}",
    "another": "a fresh copy of {0}",
    "range": "{0} to {1}",
    "entry": "{name}",
    "new": "a new {name}",
    "attached": "{0}'s {name}",
    "ongoing": "the current {name}",
    "last": "the last {name}",
    "members": "every {name}",
    "catalogue": "every {name} in the book",
    "sort": "{0} in order of {1}",
}
_RELATIONS = {
    "==": ("is", "is not"),
    "!=": ("is not", "is"),
    "<": ("is less than", "is at least"),
    "<=": ("is at most", "is more than"),
    ">": ("is more than", "is at most"),
    ">=": ("is at least", "is less than"),
    "like": ("is", "is not"),
    "in": ("is among", "is not among"),
    "bears": ("has", "does not have"),
}
_SUMS = ("arith", "pool")
_SIGNS = {"+": "add", "-": "subtract"}
_ZEROS = {"number": "0", "dice": "0", "truth": "no"}


class Expressions:
    """Reads the expressions of one declaration. Each `op_` method reads that operation."""

    def __init__(self, program: Program, declaration: Declaration) -> None:
        self.program = program
        self.symbols = symbols = program.symbols
        self.declaration = declaration
        shape = symbols.shapes.get(declaration.key)
        signature = symbols.signatures.get(declaration.key)
        self.subject = shape.key if shape else signature.context if signature else ""
        """What `self`, or the outermost event, is."""
        self.holder = (shape and shape.granted_by) or self.subject
        self.events: dict[str, str] = {}
        self.pronouns = pronouns(signature.slots if signature else ())
        self.written = set(re.findall(r"\w+", program.source_of(declaration)))

    def name(self, key: str) -> str:
        return term(words(type_name(key)), key)

    def say(self, node: Node) -> str:
        if template := _TEMPLATES.get(node.op):
            kids = node.kids[:1] if node.op == "with" else node.kids
            name = self.name(node.value) if "{name}" in template else ""
            return template.format(*map(self.say, kids), name=name)
        if method := getattr(self, "op_" + node.op, None):
            return str(method(node, *node.kids))
        return self.claim(node)

    def operand(self, node: Node) -> str:
        node = node.kids[0] if node.op == "todice" else node
        if node.op == "pool" and [kid.op for kid in node.kids] == ["dice", "const"]:
            return self.say(node)
        loose = node.op in (*_SUMS, "choose", "or", "and", "join", "each", "first", "extreme")
        return f"({self.say(node)})" if loose else self.say(node)

    # Truths

    def claim(self, node: Node, negated: bool = False) -> str:
        """A condition, or its opposite."""
        op, kids = node.op, node.kids
        if op == "not":
            return self.claim(kids[0], not negated)
        if op in ("and", "or"):
            return self.joined(node, negated)
        if op == "in" and kids[1].op == "list" and kids[1].kids:
            options = listing([self.say(kid) for kid in kids[1].kids], "or")
            return f"{self.say(kids[0])} is{' not' * negated} {options}"
        if op in ("compare", "like", "in", "bears"):
            verb = _RELATIONS[node.value if op == "compare" else op][negated]
            return f"{self.say(kids[0])} {verb} {self.say(kids[1])}"
        if op == "isa":
            return f"{self.say(kids[0])} is{' not' * negated} {self.one(node.value)}"
        if op == "has":
            verb = _RELATIONS["bears"][negated]
            return f"{self.say(kids[0])} {verb} {self.one(node.value[0])}"
        if op == "any" and kids[1].op == "like" and kids[1].kids[1][:2] == ("var", node.value):
            return self.claim(Node("in", None, (kids[1].kids[0], kids[0])), negated)
        if op == "any":
            return f"there is {'no' if negated else 'some'} {self.search(node)}"
        if op == "field" and kids[0].op == "game":
            return f"{self.field_name(node)} is {'off' if negated else 'on'}"
        if op == "field":
            owner = self.say(kids[0])
            owner = f"({owner})" if kids[0].op in ("call", "raise") else owner
            return f"{owner} {predicate(self.field(node).name, negated)}"
        if op == "call":
            said = self.say(node)
            return denied(said) if negated else said
        if op == "ask" and kids[2].op == "const":
            asked = f"{self.asked(kids[0])} says {'no' if negated else 'yes'}"
            return f"{asked} to {self.say(kids[1])}"
        known = op in _TEMPLATES or hasattr(self, "op_" + op)
        return f"{self.say(node) if known else op} {'does not hold' if negated else 'holds'}"

    def joined(self, node: Node, negated: bool) -> str:
        joint = {"and": "or", "or": "and"}[node.op] if negated else node.op
        parts = [
            f"({self.claim(kid, negated)})"
            if kid.op in ("and", "or") and kid.op != node.op and kid.kids[1:]
            else self.claim(kid, negated)
            for kid in node.kids
        ]
        return f" {joint} ".join(parts)

    def one(self, key: str) -> str:
        shape = self.symbols.shapes[key]
        return article(self.name(key)) if shape.sort == "kind" else self.name(key)

    # Names and fields

    def op_const(self, node: Node) -> str:
        value = node.value
        if isinstance(value, str):
            return f"“{literal(value)}”"
        if isinstance(value, bool):
            return "yes" if value else "no"
        return "nothing" if value is None else str(value)

    def op_choose(self, _: Node, test: Node, then: Node, otherwise: Node) -> str:
        return f"{self.say(then)} if {self.claim(test)}, otherwise {self.say(otherwise)}"

    def op_dice(self, node: Node) -> str:
        return literal(node.value)

    def op_member(self, node: Node) -> str:
        return words(node.value[1])

    def op_zero(self, node: Node) -> str:
        return _ZEROS.get(node.value, "nothing")

    def op_var(self, node: Node) -> str:
        if node.value == "self":
            return "this " + words(type_name(self.symbols.kind_of(self.holder or "kind thing")))
        if node.value.isdigit():
            shape = self.symbols.shapes.get(self.type_of(node))
            return "the " + (words(shape.name) if shape and shape.sort != "action" else "action")
        return self.pronouns.get(node.value) or term(words(node.value), VARIABLE)

    op_name = op_var

    def type_of(self, node: Node) -> str:
        if node.op == "var" and node.value.isdigit():
            return self.events.get(node.value, self.subject)
        return self.field(node).type if node.op == "field" else ""

    def field(self, node: Node, owner: str = "") -> Field:
        """Under the name that its owner gives it: an attack's `roller` is its `attacker`."""
        fields = self.symbols.fields(owner or self.type_of(node.kids[0]))
        return next((f for f in fields if f.slot == node.value), self.symbols.slots[node.value])

    def field_name(self, node: Node) -> str:
        field = self.field(node)
        option = f"option {field.name}"
        key = option if node.kids[0].op == "game" and option in self.program.definitions else ""
        return term(words(field.name), key) if key else words(field.name)

    def op_field(self, node: Node, owner: Node, *key: Node) -> str:
        name = self.field_name(node) + "".join(f" for {self.operand(k)}" for k in key)
        implied = owner.op == "var" and owner.value.isdigit()
        own = owner.op == "var" and owner.value == "self"
        if implied or (own and node.value == BEARER):
            return f"the {name}"
        if own and self.subject == self.holder and not self.events:
            return f"its {name}"
        if owner.op in ("call", "raise", "describe"):
            return f"the {name} of ({self.say(owner)})"
        return f"{self.operand(owner)}'s {name}"

    op_keyed = op_field

    # Phrases

    def op_call(self, node: Node, *arguments: Node) -> str:
        signature = self.symbols.signatures[node.value]
        if signature.sort == "table":
            keys = listing([self.say(argument) for argument in arguments])
            return f"the {self.name(node.value)} for {keys}"
        return self.phrase(node.value, arguments[bool(signature.context) :])

    def phrase(self, key: str, arguments: Sequence[Node]) -> str:
        signature = self.symbols.signatures[key]
        given = {
            slot.name: self.operand(argument)
            for slot, argument in zip(signature.slots, arguments, strict=False)
            if argument.op != "zero"
        }
        if signature.wording[0] in _SIGNS and not next(iter(given.values()), "")[:1].isdigit():
            named = [slot.name for slot in signature.slots[1:] if slot.type in self.symbols.scales]
            given |= {name: f"({given[name]})" for name in named if name in given}
        prose = self.worded(key, given)
        if prose[:2] in ("+ ", "- "):
            signed = prose[2:3].isdigit()
            return prose[0] + prose[2:] if signed else f"{_SIGNS[prose[0]]} {prose[2:]}"
        return prose

    def worded(self, key: str, given: dict[str, str]) -> str:
        """The fullest wording that has exactly those slots, in the spelling that was used."""
        variants = wordings_by_key(self.program)[key]
        fitting = (v for v in variants if {p.name for p in v if isinstance(p, Slot)} == set(given))
        parts = next(fitting, variants[0])
        is_action = self.symbols.signatures[key].sort == "action"
        said = []
        for i, part in enumerate(parts):
            if isinstance(part, Slot):
                said.append(given.get(part.name, "nothing"))
            elif is_action and i == ("actor" in given):
                said.append(term(part[-1] if i else part[0], key))
            else:
                said.append(words(next((w for w in part if w in self.written), part[0])))
        if (
            not is_action
            and (telling := telling_word(self.symbols.signatures[key], parts)) is not None
        ):
            said[telling] = term(said[telling], key)
        prose = " ".join(said).replace(" 's the ", "'s ").replace(" 's", "'s").replace(" / ", " ÷ ")
        return re.sub(r"\b([A-Z]{2}) (the \1\b)", r"\2", prose)

    # Sums and lists

    def op_arith(self, node: Node, a: Node, b: Node) -> str:
        if node.value == "-" and a.op == "const" and a.value == 0:
            return f"minus {self.operand(b)}"
        adding = node.value in "+-"
        left = self.say(a) if adding and a.op in _SUMS and a.value != "/" else self.operand(a)
        right = self.say(b) if adding and b.op in _SUMS and b.value == "*" else self.operand(b)
        sign = {"*": "×", "/": "÷", "-": "−"}.get(node.value, "+")
        return f"{left} {sign} {right}" + (", rounded down" if node.value == "/" else "")

    op_pool = op_arith

    def op_shift(self, node: Node, member: Node, steps: Node) -> str:
        count = "one step" if steps[:2] == ("const", 1) else f"{self.operand(steps)} steps"
        return f"{count} {'above' if node.value == '+' else 'below'} {self.operand(member)}"

    def op_join(self, node: Node, a: Node, b: Node) -> str:
        joint = "together with" if node.value == "+" else "without"
        return f"{self.say(a)} {joint} {self.operand(b)}"

    def op_extreme(self, node: Node, *values: Node) -> str:
        which = ("higher", "highest") if node.value == "max" else ("lower", "lowest")
        return f"the {which[len(values) > 2]} of {listing([self.operand(v) for v in values])}"

    def op_list(self, _: Node, *items: Node) -> str:
        return listing([self.say(item) for item in items]) or "none"

    def op_text(self, _: Node, *pieces: Node) -> str:
        holes = [piece for piece in pieces if piece[:2] != ("const", "")]
        if len(holes) == 1:
            return self.say(holes[0])
        said = (literal(p.value) if _is_text(p) else f"[{self.say(p)}]" for p in pieces)
        return f"“{''.join(said)}”"

    def op_only(self, node: Node, source: Node) -> str:
        every = f"every {self.name(node.value)}"
        if source.op == "inplay":
            return every
        if source.value == "kind thing.attachments":
            return f"{every} of {self.say(source.kids[0])}"
        return f"{every} in {self.operand(source)}"

    def search(self, node: Node) -> str:
        items, test = node.kids[:2]
        where = "" if test.is_yes else f" where {self.claim(test)}"
        return f"{term(words(node.value), VARIABLE)} in {self.say(items)}{where}"

    def op_each(self, node: Node, _items: Node, _test: Node, value: Node) -> str:
        itself = value.op == "var" and value.value == node.value
        return f"{'' if itself else self.say(value) + ' for '}each {self.search(node)}"

    def op_first(self, node: Node, *_: Node) -> str:
        return f"the first {self.search(node)}"

    def asked(self, who: Node) -> str:
        return "the GM" if is_gm(who) else self.say(who)

    def op_ask(self, node: Node, who: Node, prompt: Node, options: Node, *_: Node) -> str:
        if node.value == "truth" and options.op == "const":
            return self.claim(node)
        among = "" if options.op == "const" else f", chosen from {self.say(options)}"
        return f"{self.asked(who)}'s answer to {self.say(prompt)}{among}"

    # Things and events

    def op_describe(self, _: Node, thing: Node, *lines: Node) -> str:
        shape = self.symbols.shapes.get(thing.value) if thing.op == "new" else None
        head, rest = self.say(thing), list(lines)
        if shape and shape.sort == "action":
            slots = {slot.name for slot in self.symbols.signatures[shape.key].slots}
            named = {self.field(n, shape.key).name: n for n in lines if n.op == "give"}
            given = {name: n for name, n in named.items() if name in slots}
            head = self.worded(shape.key, {k: self.operand(n.kids[0]) for k, n in given.items()})
            rest = [n for n in lines if n not in given.values() and (n.op == "give" or n.span[0])]
        elif shape and shape.sort == "event":
            head = f"the {self.name(shape.key)}"
        owner = shape.key if shape else ""
        for role in (n for n in rest if n.op == "give"):
            field = self.field(role, owner or "kind thing")
            head += f" {(*field.roles, 'with')[0]} {self.operand(role.kids[0])}"
        details = [": ".join(filter(None, self.line(n))) for n in rest if n.op != "give"]
        return f"{head} ({'; '.join(details)})" if details else head

    def line(self, node: Node) -> tuple[str, str]:
        """A field line as a label and a value. A flag or a phrase has no label."""
        if node.op == "apply":
            return "", self.phrase(node.value, node.kids)
        field, value = self.symbols.slots[node.value], node.kids[-1]
        label = words(field.name)
        if node.op == "setkey":
            label += f" ({self.say(node.kids[0])})"
        if field.type == "truth" and value.op == "const":
            return "", label if value.value else f"not {label}"
        if _is_text(value):
            return label, literal(value.value)
        if field.type.startswith(LIST) and value.op == "list" and value.kids:
            return label, ", ".join(map(self.say, value.kids))
        return label, self.claim(value) if field.type == "truth" else self.say(value)


def _is_text(node: Node) -> bool:
    return node.op == "const" and isinstance(node.value, str)
