"""Warnings about a pack that compiles. They work from summaries, so that a big pack stays quick."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from rulewright.compiler import summary
from rulewright.compiler.crosschecks_flow import Usage, applied, cycles
from rulewright.compiler.program import Declaration, Node, Program
from rulewright.compiler.symbols import EVENT, STDLIB, type_name
from rulewright.diagnostics import Diagnostic, Place, did_you_mean

VALIDATION = "event validation"
WARNINGS = (
    *("never-used", "never-applied", "never-raised", "never-fires"),
    *("circular-value", "fires-for-all", "hides-phrase", "no-expect", "covers-too-many"),
)
_MOST_COVERED = 5
_EXPECTATIONS = ("has expect", "has refusal", "has happened", "has odds")


def crosscheck(program: Program, pack: str) -> list[Diagnostic]:
    """About the declarations of `pack` alone, less what they waive."""
    checks = _Checks(program, pack)
    found = [
        *checks.unused_fields(),
        *checks.unused_tables(),
        *checks.unapplied(),
        *checks.silent_events(),
        *checks.impersonal_rules(),
        *checks.idle_phrases(),
        *checks.circular_values(),
        *checks.scenarios(),
        *checks.waivers(),
    ]
    kept = (each for each in dict.fromkeys(found) if not checks.is_waived(each.code, each.place))
    return sorted(kept, key=lambda each: each.place)


def _warning(code: str, message: str, place: Place, help: str) -> Diagnostic:
    waiver = f' Or write `waive {code} "why"` in it.' if code in WARNINGS else ""
    return Diagnostic(code, message, place, help + waiver, severity="warning")


class _Checks:
    def __init__(self, program: Program, pack: str) -> None:
        self.program = program
        self.symbols = program.symbols
        self.pack = pack
        self.usage = Usage(program)
        self.own = [d for d in program.declarations if d.pack == pack]
        self.originals = [
            d
            for d in self.own
            if not (d.verb or d.is_fixture or program.definitions[d.key].removed)
        ]
        self.waiving: dict[tuple[str, str], list[Declaration]] = defaultdict(list)
        for declaration in self.own:
            for code, _ in declaration.waivers:
                self.waiving[code, declaration.file].append(declaration)

    def is_waived(self, code: str, place: Place) -> bool:
        around = self.waiving[code, place.file] if code in WARNINGS else []
        return any(d.line <= place.line <= d.last_line for d in around)

    def unused_fields(self) -> Iterator[Diagnostic]:
        """Data that entries fill in is published, so that counts as a use. A default does not."""
        for slot, field in self.symbols.slots.items():
            if field.layer != self.pack or "modifies" in self.symbols.shapes[field.owner].flags:
                continue
            file, line = field.place[:2]
            setters = self.usage.by(f"write {slot}", f"compute {slot}")
            if not self.usage.by(f"read {slot}") and all(
                d.file == file and d.line <= line <= d.last_line for d in setters
            ):
                message = f"`{field.name}` is declared, but never used."
                yield _warning("never-used", message, field.place, "Use it or remove it.")

    def unused_tables(self) -> Iterator[Diagnostic]:
        """Phrases and triggers are a vocabulary for other packs too, so they may lie unused."""
        for d in self.originals:
            if d.kind == "table" and all(caller is d for caller in self.usage.by(f"call {d.key}")):
                message = f"The {d.kind} `{d.name}` is declared, but never used."
                yield _warning("never-used", message, d.place, "Use it or remove it.")

    def unapplied(self) -> Iterator[Diagnostic]:
        shapes = self.symbols.shapes
        flagged = {key for key, shape in shapes.items() if "must be applied" in shape.flags}
        given = applied(self.usage, flagged)
        for d in self.originals:
            is_entry = d.key in shapes and shapes[d.key].sort == "entry"
            if (
                is_entry
                and d.key not in given
                and flagged.intersection(self.symbols.lineage(d.key))
            ):
                message = f"The {d.kind} `{d.name}` is defined, but no rule applies it."
                yield _warning("never-applied", message, d.place, "Add a rule or action that does.")

    def silent_events(self) -> Iterator[Diagnostic]:
        shapes = self.symbols.shapes
        sources = [k for k, s in shapes.items() if s.sort == "action" or self.usage.by(f"make {k}")]
        sources += [f.modified for s, f in self.symbols.slots.items() if self.usage.by(f"read {s}")]
        raised = {key for source in (VALIDATION, *sources) for key in self.symbols.lineage(source)}
        # The library's events are there for packs and programs to raise.
        silent = {
            key
            for key, shape in shapes.items()
            if shape.sort == "event"
            and key not in raised
            and shape.layer != STDLIB
            and not self.is_waived("never-raised", shape.place)
            and not self.is_waived("never-used", shape.place)
        }
        for d in self.originals:
            if d.key in silent:
                message = f"Nothing raises the event `{d.name}`."
                yield _warning("never-raised", message, d.place, f"Add `raise {d.name}` to a rule.")
        suspects = self.usage.by("has never", *(f"on {key}" for key in silent))
        for d in suspects:
            if d.pack == self.pack and not d.is_fixture and d.kind not in ("scenario", "trigger"):
                for node in (n for clause in d.clauses for n in clause.node.walk() if n.op == "on"):
                    yield from self.dead_rule(d, node, silent)

    def dead_rule(self, owner: Declaration, on: Node, silent: set[str]) -> Iterator[Diagnostic]:
        place = Place(owner.file, *on.span[:2])
        if on.value[0] in silent:
            message = f"This can never run: nothing raises `{type_name(on.value[0])}`."
            yield _warning("never-fires", message, place, "Raise it, or remove the rule.")
        elif summary.is_never(on.kids[0]):
            message = "This can never run: its condition cannot hold."
            yield _warning("never-fires", message, place, "Correct the condition.")

    def impersonal_rules(self) -> Iterator[Diagnostic]:
        """A carried `on attack: -5` is about everybody's attacks, which is seldom meant."""
        for d in self.usage.by_rules("has impersonal"):
            carried = d.key in self.symbols.shapes and not self.symbols.is_a(d.key, EVENT)
            for clause in d.clauses if carried and d.pack == self.pack else ():
                if clause.role == "on" and summary.is_impersonal(clause.node):
                    roles = self.symbols.roles(clause.node.value[0])
                    people = [r for r in roles if roles[r].type == "kind creature"]
                    for role in ["by"] if "by" in people else people[:1]:
                        message = "This runs for everybody, not only for whoever has it."
                        hint = f"Add `{role} bearer`, or a `when`."
                        yield _warning("fires-for-all", message, clause.place, hint)

    def idle_phrases(self) -> Iterator[Diagnostic]:
        for d in self.originals:
            hides = d.kind in ("phrase", "trigger") and d.key.endswith(f"@{self.pack}")
            if hides and not self.usage.by(f"call {d.key}"):
                message = f"This hides an imported {d.kind} from this pack, which never uses it."
                hint = f"To change the imported rules too, write `replace {d.kind}`."
                yield _warning("hides-phrase", message, d.place, hint)

    def circular_values(self) -> Iterator[Diagnostic]:
        for declaration, slots in cycles(self.program, self.own):
            chain = " -> ".join(self.symbols.slots[slot].name for slot in (*slots, slots[0]))
            place = next(c.place for c in declaration.clauses if c.label == slots[0])
            message = f"These values depend on each other: {chain}."
            yield _warning("circular-value", message, place, "Base one on something else.")

    def scenarios(self) -> Iterator[Diagnostic]:
        for d in (d for d in self.own if d.kind == "scenario"):
            if d.uses.isdisjoint(_EXPECTATIONS):
                message = "This scenario has no `expect`, so it proves nothing."
                yield _warning("no-expect", message, d.place, "Say what should come of it.")
            if (count := len(set(d.cites))) > _MOST_COVERED:
                message = f"This scenario covers {count} requirements."
                hint = f"Split it, so that each covers at most {_MOST_COVERED}."
                yield _warning("covers-too-many", message, d.place, hint)

    def waivers(self) -> Iterator[Diagnostic]:
        for d in self.own:
            for code in (code for code, _ in d.waivers if code not in WARNINGS):
                hint = did_you_mean(code, WARNINGS, f"The warnings are: {', '.join(WARNINGS)}.")
                yield _warning("bad-waiver", f"There is no warning `{code}`.", d.place, hint)
