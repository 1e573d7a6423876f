"""First pass: every name, field and wording goes into the symbol table."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace

from rulewright import limits
from rulewright.compiler import wordings
from rulewright.compiler.fields import declare_fields
from rulewright.compiler.headers import SORTS, VERBS, Header, action_parts, read_header, read_slot
from rulewright.compiler.program import PROOFS
from rulewright.compiler.statements import KEYWORDS
from rulewright.compiler.symbols import (
    ACTION,
    EVENT,
    THING,
    Meaning,
    Scale,
    Shape,
    Signature,
    Slot,
    Symbols,
    Wording,
    type_name,
)
from rulewright.compiler.timing import read_window, split_window
from rulewright.compiler.types import read_type
from rulewright.diagnostics import Diagnostic, Mistake, Place, did_you_mean
from rulewright.syntax.tree import Terms, find, spell, split

_DEEPEST_LINEAGE = 32
_SHARED = ("rule", "option", "scale", "trigger")


def declare(headers: list[Header], symbols: Symbols, problems: list[Diagnostic]) -> None:
    """Give each sound header its key. The others are reported and keep an empty one."""
    _Declarer(symbols, problems).run(headers)


def _base_names(action: Header) -> set[str]:
    pieces = split(action_parts(action)[1], ",")
    return {spell(piece[1:]) for piece in pieces if piece and piece[0].word == "is"}


class _Declarer:
    def __init__(self, symbols: Symbols, problems: list[Diagnostic]) -> None:
        self.symbols = symbols
        self.problems = problems
        self.declared: dict[str, Header] = {}

    def run(self, headers: list[Header]) -> None:
        def of(*sorts: str) -> list[Header]:
            return sorted((h for h in headers if h.sort in sorts), key=lambda h: bool(h.verb))

        named = of("scale", "kind", "event", "rule", "option")
        self.each((h for h in named if not h.verb), self.name)
        self.each((h for h in named if h.verb and h.sort != "rule"), self.name)
        self.each((h for h in of("kind", "event") if h.key and not h.verb), self.inherit)
        entries = [h for h in headers if h.sort not in SORTS]
        self.entries(entries)
        self.each((h for h in named if h.verb and h.sort == "rule"), self.name)
        holders = [h for h in of("kind") + entries if h.key]
        self.each(holders, self.find_actions)
        actions = of("action") + [action for h in holders for action in h.actions]
        self.actions(actions)
        shaped = [h for h in of("option", "event") + holders + actions if h.key and h.adds]
        shaped.sort(key=self.field_order)
        for header in shaped:
            declare_fields(header, self.symbols, self.problems)
        self.each(of("phrase", "trigger"), self.phrase)
        self.each(of("table"), self.table)
        self.each((h for h in actions if h.key and not h.verb), self.action_wordings)
        self.each(of(*PROOFS), self.titled)

    def field_order(self, header: Header) -> tuple[bool, int, int, bool]:
        """Events before the kinds whose fields they modify, and parents before children."""
        depth = len(self.symbols.lineage(header.key))
        return header.sort != "event", depth, header.layer.rank, bool(header.verb)

    def each(self, headers: Iterable[Header], step: Callable[[Header], None]) -> None:
        for header in headers:
            if len(self.problems) > limits.ERRORS:
                header.key = ""
                continue
            try:
                step(header)
            except Mistake as mistake:
                self.problems.append(mistake.diagnostic)
                header.key = ""

    def claim(self, header: Header, key: str) -> bool:
        """Give the header its key. True if that is new, False if it changes an earlier one."""
        private = header.layer.name != header.layer.pack
        if private and (header.verb or header.sort in _SHARED):
            raise header.mistake(
                "misplaced",
                "A scenario file cannot change the rules that it tests.",
                "Move this into a rule file of the pack.",
            )
        if header.verb:
            header.key = self.target(header, key)
            return False
        first = self.declared.get(key)
        imported = first and first.layer.name in header.layer.sees - {header.layer.name}
        hides = imported and header.sort in ("phrase", "trigger")
        key += f"@{header.layer.name}" if private or hides else ""
        if first := self.declared.get(key):
            raise Mistake(
                "redefined",
                f"`{key.partition('@')[0]}` is declared twice.",
                header.place,
                "Rename one. To change the first, begin this with `replace`, `amend` or `extend`.",
                ("first declared here", first.place),
            )
        header.key = key
        self.declared[key] = header
        return True

    def target(self, header: Header, key: str) -> str:
        sees = header.layer.sees
        for layer in sorted(sees, key=lambda name: -self.symbols.layers[name].rank):
            if f"{key}@{layer}" in self.declared:
                return f"{key}@{layer}"
        if key not in self.declared or self.declared[key].layer.name not in sees:
            visible = {k: h for k, h in self.declared.items() if h.layer.name in sees}
            same_name = [k for k, h in visible.items() if h.name == header.name != ""]
            hint = (
                f"Did you mean `{same_name[0]}`?"
                if same_name
                else did_you_mean(key, visible, f"Check its name, or drop `{header.verb}`.")
            )
            near = [(f"`{k}` is here", h.place) for k, h in visible.items() if f"`{k}`" in hint]
            message = f"There is no `{key}` to {header.verb}."
            raise Mistake("missing-target", message, header.place, hint, *near[:1])
        return key

    def add(self, header: Header, sort: str, name: str = "") -> None:
        meaning = Meaning(sort, header.key, header.layer.name)
        self.symbols.meanings[name or header.name].append(meaning)

    def add_shape(self, header: Header, sort: str, parent: str) -> Shape:
        shape = Shape(header.key, sort, header.name, parent, header.layer.name, header.place)
        self.symbols.shapes[shape.key] = shape
        self.add(header, "shape")
        return shape

    def name(self, header: Header) -> None:
        inherits = header.sort in ("kind", "event") and not header.verb
        extra = header.terms[1:]
        if extra and not (inherits and len(extra) == 2 and extra[0].word == "is"):
            message = f"`{spell(extra)}` does not belong here."
            raise header.mistake("bad-declaration", message, "A name is one word: use `_`.", extra)
        if header.sort == "kind":
            self.refuse_keyword(header, header.name, (*SORTS, *VERBS))
        if self.claim(header, f"{header.sort} {header.name}"):
            if header.sort in ("kind", "event"):
                root = THING if header.sort == "kind" or header.key == EVENT else EVENT
                self.add_shape(header, header.sort, "" if header.key == THING else root)
            elif header.sort != "option":
                self.add(header, header.sort)
        if header.sort == "scale":
            self.scale(header)

    def scale(self, header: Header) -> None:
        lines = [line for line in header.line.block if line.head != "cites"]
        terms = tuple(term for line in lines for term in line.terms)
        ordered = any(term.word == "<" for term in terms)
        scale = self.symbols.scales.setdefault(header.key, Scale(header.key, header.name, ordered))
        if scale.ordered and scale.members:  # It grows at the top: `gargantuan < colossal`.
            if [term.word for term in terms[:2]] != [scale.members[-1], "<"]:
                message = f"The scale `{scale.name}` is ordered, so it grows only at the top."
                hint = f"Write `{scale.members[-1]} < {spell(terms[:1])}`."
                raise header.mistake("misplaced", message, hint)
            terms = terms[2:]
        if stray := next((t for t in terms if t.word == ("," if scale.ordered else "<")), None):
            hint = "Put `<` between all of a scale's members, or commas between all."
            raise header.mistake("misplaced", f"This `{stray.text}` does not fit.", hint, stray)
        for term in terms:
            if term.word in (",", "<"):
                continue
            if term.kind != "word" or term.text in scale.members:
                message = f"`{spell([term])}` cannot be added to the scale `{scale.name}`."
                hint = "Each member is one word, and is listed once across the pack and its bases."
                self.problems.append(header.mistake("redefined", message, hint, term).diagnostic)
                continue
            scale.members.append(term.text)
            self.add(header, "member", term.text)

    def parent(self, header: Header, named: Terms, sorts: tuple[str, ...]) -> str:
        key = read_type(named, self.symbols, header.layer, header.file)
        if key not in self.symbols.shapes or self.symbols.shapes[key].sort not in sorts:
            message = f"`{header.name}` cannot be based on `{spell(named)}`."
            raise header.mistake("wrong-type", message, f"Name another {sorts[0]}.", named)
        return key

    def inherit(self, header: Header) -> None:
        if not header.terms[1:]:
            return
        above = parent = self.parent(header, header.terms[2:], (header.sort,))
        for _ in range(_DEEPEST_LINEAGE):
            if above == header.key:
                break
            if not (above := self.symbols.shapes[above].parent):
                self.symbols.shapes[header.key].parent = parent
                return
        message = f"`{header.name}` is based on itself, or on too long a chain."
        raise header.mistake("cycle", message, "Base it on something else.")

    def entries(self, waiting: list[Header]) -> None:
        """Entries may be based on entries, in any order."""
        changes = [h for h in waiting if h.verb]
        waiting = [h for h in waiting if not h.verb]
        for _ in range(_DEEPEST_LINEAGE):
            ready = [h for h in waiting if self.bases(h)]
            waiting = [h for h in waiting if not self.bases(h)]
            self.each(ready, self.entry)
        self.each(waiting + changes, self.entry)

    def bases(self, header: Header) -> list[Shape]:
        found = self.symbols.shapes_named(header.sort, header.layer.sees)
        return [shape for shape in found if shape.sort in ("kind", "entry")]

    def entry(self, header: Header) -> None:
        bases = self.bases(header)
        if not bases:
            kinds = (s.name for s in self.symbols.shapes.values() if s.sort == "kind")
            raise header.mistake(
                "unknown-name",
                f"`{header.sort}` is not something that can be declared.",
                did_you_mean(header.sort, (*SORTS, *kinds), f"Declare `kind {header.sort}` first."),
            )
        kind = type_name(self.symbols.kind_of(bases[0].key))
        if header.terms[1:] and header.terms[1].word != ",":
            message = f"`{spell(header.terms[1:])}` does not belong here."
            hint = "A name is one word: use `_`. Field lines follow it after a comma."
            raise header.mistake("bad-declaration", message, hint, header.terms[1:])
        if self.claim(header, f"{kind} {header.name}"):
            self.add_shape(header, "entry", bases[0].key)

    def find_actions(self, header: Header) -> None:
        for line in header.line.block:
            if line.head == "action":
                action = read_header(line, header.file, header.layer, header)
                granted = (other.name for other in self.declared[header.key].actions)
                if header.verb and action.name in granted:
                    action.verb, action.condition = header.verb, header.condition
                header.actions.append(action)

    def actions(self, headers: list[Header]) -> None:
        """Actions may be based on actions, in any order."""
        waiting = [h for h in headers if not h.verb]
        for _ in range(_DEEPEST_LINEAGE):
            unmet = {h.name for h in waiting}
            ready = [h for h in waiting if not unmet & _base_names(h)]
            waiting = [h for h in waiting if unmet & _base_names(h)]
            self.each(ready, self.action)
        self.each(waiting + [h for h in headers if h.verb], self.action)

    def action(self, header: Header) -> None:
        parent = ACTION
        for piece in split(action_parts(header)[1], ","):
            if piece[0].word == "is" and piece[1:] and not header.verb:
                parent = self.parent(header, piece[1:], ("event", "action"))
                if not self.symbols.is_a(parent, ACTION):
                    message = f"`{spell(piece[1:])}` is not a sort of action."
                    raise header.mistake("wrong-type", message, "Declare it `is action`.", piece)
        if self.claim(header, f"action {header.name}"):
            shape = self.add_shape(header, "action", parent)
            shape.granted_by = header.owner.key if header.owner else ""

    def types(self, header: Header) -> wordings.TypeReader:
        return lambda terms: read_type(terms, self.symbols, header.layer, header.file, header.place)

    def sign(self, header: Header, slots: tuple[Slot, ...], result: str, context: str) -> Signature:
        names = [slot.name for slot in slots]
        if len(set(names)) < len(names):
            raise header.mistake("redefined", "Two slots have one name.", "Rename one.")
        wording = spell(
            header.terms[: find(header.terms, ",")] if header.sort == "action" else header.terms
        )
        self.symbols.signatures[header.key] = signature = Signature(
            header.key,
            header.sort,
            wording,
            slots,
            result,
            context,
            header.layer.name,
            header.place,
        )
        return signature

    def action_wordings(self, header: Header) -> None:
        spoken, named = wordings.action_variants(
            header, action_parts(header)[0], self.types(header)
        )
        actor = Slot("actor", "kind creature")
        signature = self.sign(header, (actor, *wordings.slots_of(spoken[0])), header.key, "")
        shape = self.symbols.shapes[header.key]
        for slot in signature.slots[1:]:
            if found := self.symbols.field(header.key, slot.name):
                shape.parameters.append((found.slot, slot not in spoken[-1]))
        # By name, a parameter that is also a role can be given as that role: `uses taunt on orc`.
        roles = {field.name for field in self.symbols.roles(header.key).values()}
        bare = (
            tuple(p for p in parts if not (isinstance(p, Slot) and p.name in roles))
            for parts in named
        )
        for parts in dict.fromkeys(
            (*spoken, *named, *(parts for parts in bare if len(parts) == 2))
        ):
            self.symbols.add_wording(Wording((actor, *parts), signature))
            self.symbols.add_wording(Wording(parts, signature))

    def phrase(self, header: Header) -> None:
        types = self.types(header)
        cut = find(header.terms, "->")
        terms, context = header.terms[:cut], ""
        result = types(header.terms[cut + 1 :]) if header.terms[cut:] else ""
        terms, window = (
            split_window(terms) if terms[-4:-3] and terms[-4].word == "during" else (terms, ())
        )
        if len(terms) > 2 and terms[-2].word in ("during", "in") and terms[-1].kind == "word":
            terms, context = terms[:-2], self.context(header, terms[-2:])
        found = wordings.variants(terms, header, types)
        if any(len(parts) < 2 and wordings.slots_of(parts) == parts for parts in found) and (
            result or not found[-1]
        ):
            raise header.mistake("bad-declaration", "This wording has no words.", "Add one.")
        if header.sort == "phrase" and not (result or context):
            self.refuse_keyword(header, terms[0].word, set(KEYWORDS) - {"change"})
        key = f"{header.sort} {wordings.outline(found[0])}"
        if self.claim(header, key + (f" [{type_name(context)}]" if context else "")):
            result, stage = self.trigger_head(header) if header.sort == "trigger" else (result, "")
            signature = self.symbols.signatures[header.key] = replace(
                self.sign(header, wordings.slots_of(found[0]), result, context),
                window=read_window(window, context, self.symbols, header.file),
                stage=stage,
            )
            for parts in found:
                self.symbols.add_wording(Wording(parts, signature))

    def context(self, header: Header, terms: Terms) -> str:
        during = terms[0].word == "during"
        sorts = ("event", "action") if during else ("kind", "entry")
        for shape in self.symbols.shapes_named(terms[1].text, header.layer.sees):
            if shape.sort in sorts:
                return shape.key
        known = (s.name for s in self.symbols.shapes.values() if s.sort in sorts)
        raise header.mistake(
            "unknown-name",
            f"There is no {sorts[0]} called `{terms[1].text}`.",
            did_you_mean(terms[1].text, known, "`during` takes an event, and `in` takes a kind."),
            terms,
        )

    def refuse_keyword(self, header: Header, word: str, keywords: Collection[str]) -> None:
        if word in keywords:
            message = f"A line that begins with `{word}` already has a meaning."
            raise header.mistake("redefined", message, "Begin with another word.", header.terms[0])

    def trigger_head(self, header: Header) -> tuple[str, str]:
        """Its event, and any stage that it names."""
        for line in header.line.block:
            for shape in self.symbols.shapes_named(line.head, header.layer.sees):
                if shape.sort in ("event", "action"):
                    head = line.terms[: find(line.terms, "when")]
                    return shape.key, spell(head[find(head, "at") + 1 :][:1])
        raise header.mistake(
            "bad-declaration",
            "A trigger's meaning begins with the name of an event or action.",
            "Write it like `trigger crit: damage at building when damage.critical`.",
        )

    def table(self, header: Header) -> None:
        if not self.claim(header, f"table {header.name}"):
            return
        first, types = header.terms[0], self.types(header)
        if first.kind != "index" or find(header.terms, "->") != 1:
            hint = "Write it like `table bonus[level: number] -> number:`."
            raise header.mistake("bad-declaration", "A table needs its keys and result.", hint)
        keys = (read_slot(key, header.file, first) for key in split(first.items[1].items, ","))
        slots = tuple(Slot(name, types(type_)) for name, type_, _ in keys)
        self.sign(header, slots, types(header.terms[2:]), "")
        self.add(header, "table")

    def titled(self, header: Header) -> None:
        if header.verb or header.terms[1:]:
            hint = f'Write `{header.sort} "title":`. To retire a base scenario, use `supersede`.'
            raise header.mistake("bad-declaration", "Only the title goes on this line.", hint)
        where = header.layer.name if header.sort in ("scenario", "probe") else header.layer.pack
        key = f"{header.sort} {header.name}@{where}"
        if first := self.declared.get(key):
            raise _repeated(header, first.place)
        header.key = key
        self.declared[key] = header


def _repeated(header: Header, first: Place) -> Mistake:
    message = f"There is already a {header.sort} `{header.name}`."
    return Mistake(
        "redefined", message, header.place, "Reword or remove one.", ("the first", first)
    )
