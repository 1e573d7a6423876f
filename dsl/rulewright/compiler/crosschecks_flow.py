"""What the cross-checks trace across declarations: where entries go, and what formulas need."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator

from rulewright.compiler import summary
from rulewright.compiler.program import Declaration, Program
from rulewright.compiler.symbols import EVENT, PLAIN_TYPES, element

_ATTACHING = ("has another", "call phrase attach (thing) to (thing)")


class Usage:
    """The declarations that have each use."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.index: dict[str, list[Declaration]] = defaultdict(list)
        for declaration in program.declarations:
            for use in declaration.uses:
                self.index[use].append(declaration)
        for definition in program.definitions.values():
            guards = (guard for clause in definition.changed or () for guard in clause.guards)
            for use in summary.uses(("guard", "", g) for g in guards) if definition.changed else ():
                self.index[use].append(definition.declarations[-1])

    def by(self, *uses: str) -> list[Declaration]:
        return [declaration for use in uses for declaration in self.index.get(use, ())]

    def by_rules(self, *uses: str) -> list[Declaration]:
        return [
            d for d in self.by(*uses) if not d.is_fixture and d.kind not in ("scenario", "probe")
        ]


def applied(usage: Usage, kinds: set[str]) -> set[str]:
    """The entries that a rule makes, or hands to something that may attach them, with their bases.

    In doubt an entry counts as applied: a missed warning costs less than a false one.
    """
    symbols = usage.program.symbols
    sinks = _attaching(usage, kinds)
    found: set[str] = set()
    for use in usage.index:
        if use.startswith(("hand ", "make ")):
            key, _, sink = use[5:].partition(">")
            in_event = sink in symbols.slots and symbols.is_a(symbols.slots[sink].owner, EVENT)
            if (not sink or in_event or sink in sinks) and any(
                d.key != key for d in usage.by_rules(use)
            ):
                found.update(symbols.lineage(key))
    return found


def _attaching(usage: Usage, kinds: set[str]) -> set[str]:
    """The phrases and slots through which a thing of these kinds may come to be attached."""
    symbols = usage.program.symbols
    holding = {
        slot
        for slot, field in symbols.slots.items()
        if any(symbols.related(element(field.type), kind) for kind in kinds)
        and not symbols.is_a(field.owner, EVENT)
        and field.name not in ("bearer", "attachments")
    }
    waiting = usage.by_rules(*_ATTACHING)
    # Whatever gives a thing back may pass it on to anything.
    waiting += [
        d
        for d in usage.program.of_kind("phrase", "table")
        if element(symbols.signatures[d.key].result) not in ("", *PLAIN_TYPES)
    ]
    sinks = {use[5:] for use in _ATTACHING if use.startswith("call ")}
    done: set[Declaration] = set()
    while waiting:
        if (declaration := waiting.pop()) in done:
            continue
        done.add(declaration)
        signature = symbols.signatures.get(declaration.key)
        if signature and signature.sort in ("phrase", "table"):
            sinks.add(declaration.key)
            attaches = (
                element(signature.result) in ("", *kinds) or "has another" in declaration.uses
            )
            waiting += usage.by_rules(f"call {declaration.key}") if attaches else []
        for slot in {use[5:] for use in declaration.uses if use[:5] == "read "} & holding - sinks:
            sinks.add(slot)
            waiting += [d for d in usage.by_rules(f"write {slot}") if d.kind == "phrase"]
    return sinks


def cycles(program: Program, own: Iterable[Declaration]) -> Iterator[tuple[Declaration, list[str]]]:
    """Each ring of formulas on one thing, once, from a slot that the declaration computes."""
    formulas = _Formulas(program)
    seen: set[frozenset[str]] = set()
    for declaration in own:
        for slot in sorted(use[8:] for use in declaration.uses if use.startswith("compute ")):
            key = declaration.key if declaration.kind != "option" else "kind game"
            if (ring := _ring(formulas.of(key), slot)) and frozenset(ring) not in seen:
                seen.add(frozenset(ring))
                yield declaration, ring


def _ring(needs: dict[str, set[str]], start: str) -> list[str]:
    paths, reached = [[start]], set()
    for path in paths:
        for slot in sorted(needs.get(path[-1], ())):
            if slot == start:
                return path
            if slot not in reached:
                reached.add(slot)
                paths.append([*path, slot])
    return []


class _Formulas:
    def __init__(self, program: Program) -> None:
        self.program = program
        self._shapes: dict[str, dict[str, set[str]]] = {"": {}}
        self._phrases: dict[str, set[str]] = {}

    def of(self, key: str) -> dict[str, set[str]]:
        """For each live formula of a shape, the fields of that same thing which it reads."""
        if key not in self._shapes:
            needs = dict(self.of(self.program.symbols.shapes[key].parent))
            definition = self.program.definitions.get(key)
            declarations = [*definition.declarations] if definition else []
            for d in declarations + (self.program.of_kind("option") if key == "kind game" else []):
                uses = [use.split(" ", 1) for use in d.uses]
                needs |= {slot: set() for verb, slot in uses if verb in ("write", "compute")}
                for slot, _, need in (w.partition("<") for verb, w in uses if verb == "derive"):
                    needs[slot] |= self._slots(need)
            self._shapes[key] = needs
        return self._shapes[key]

    def _slots(self, need: str) -> set[str]:
        key, _, position = need.rpartition("#")
        if not key:
            return {need}
        if need not in self._phrases:
            self._phrases[need] = slots = set()
            signature = self.program.symbols.signatures[key]
            names = ["self"] * bool(signature.context) + [slot.name for slot in signature.slots]
            # A table reads only the row that fits, and which one that is cannot be told here.
            for clause in (
                self.program.definitions[key].clauses if signature.sort != "table" else ()
            ):
                for inner in summary.needs(clause.node, (names[int(position)],)):
                    slots |= self._slots(inner)
        return self._phrases[need]
