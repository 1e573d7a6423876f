"""Finds, for each requirement, a mutant of its rules that its scenarios kill."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from rulewright.compiler.program import Declaration
from rulewright.testing.mutation import Lab, Mutant, Verdict

IDS_PER_MUTANT = 3


class Proof(NamedTuple):
    mutant: str
    """Its key. Empty if there is no proof, and then `text` says why."""
    scenario: str = ""
    text: str = ""
    change: dict[str, Any] | None = None


Hints = Mapping[str, Sequence[str]]
"""By id: the mutant and the scenario that proved it before. They are tried first, never trusted."""


class Claims:
    """Which declarations cite each id, and which scenarios cover it."""

    def __init__(self, lab: Lab) -> None:
        self.program = program = lab.program
        self.citing: dict[str, list[Declaration]] = defaultdict(list)
        self.covering: dict[str, list[Declaration]] = defaultdict(list)
        self._actions: dict[str, list[str]] = defaultdict(list)
        for shape in program.symbols.shapes.values():
            if shape.granted_by:
                self._actions[shape.granted_by].append(shape.key)
        for scenario in lab.scenarios:
            for id_ in dict.fromkeys(scenario.cites):
                self.covering[id_].append(scenario)
        for declaration in program.declarations:
            for id_ in dict.fromkeys(declaration.cites) if declaration.kind != "scenario" else ():
                self.citing[id_].append(declaration)

    def inside(self, id_: str) -> list[Declaration]:
        """The declarations whose mutants can prove it."""
        citing = (d for d in self.citing[id_] if not d.is_fixture and d.kind != "probe")
        return list(dict.fromkeys(part for d in citing for part in self._parts(d)))

    def _parts(self, citing: Declaration) -> Iterator[Declaration]:
        layers, definitions = self.program.symbols.layers, self.program.definitions
        only_cites = citing.verb == "amend" and not citing.clauses
        for key in (citing.key, *self._actions[citing.key]):
            for other in definitions[key].declarations if key in definitions else ():
                nested = other.file == citing.file and citing.line <= other.line <= citing.last_line
                if nested or (only_cites and layers[other.layer].rank <= layers[citing.layer].rank):
                    yield other

    def rivals(self, ids: Sequence[str]) -> list[list[str]]:
        """Groups of ids that may compete for a mutant, and so must be settled together."""
        sharing: dict[Declaration, list[str]] = defaultdict(list)
        for id_ in ids:
            for declaration in self.inside(id_):
                sharing[declaration].append(id_)
        group_of = {id_: [id_] for id_ in ids}
        for crowd in sharing.values():
            for id_ in crowd if len(crowd) > IDS_PER_MUTANT else ():
                if (group := group_of[crowd[0]]) is not (other := group_of[id_]):
                    group += other
                    group_of.update(dict.fromkeys(other, group))
        order = {id_: i for i, id_ in enumerate(ids)}
        groups = {id(group): group for group in group_of.values()}
        return [sorted(group, key=order.__getitem__) for group in groups.values()]


def _site(mutant: Mutant) -> tuple[object, ...]:
    """One more and one fewer are the same evidence, so changes to the same words count as one."""
    return mutant.declaration, mutant.edit.span


class Prover:
    """Assigns mutants to a group of ids, by augmenting paths, running only those that it must.

    Ids are served in order and never lose a proof, so hints cannot change which ones are proven.
    """

    def __init__(self, lab: Lab, claims: Claims, hints: Hints) -> None:
        self.lab = lab
        self.claims = claims
        self.hints = hints
        self.holders: dict[object, list[str]] = defaultdict(list)
        self.assigned: dict[str, Mutant] = {}
        self.verdicts: dict[tuple[Mutant, Declaration], Verdict] = {}

    def prove(self, ids: Iterable[str]) -> dict[str, Proof]:
        failed = {id_: Proof("", text=self._why(id_)) for id_ in ids if not self._place(id_, set())}
        return failed | {
            id_: Proof(mutant.key, self._verdict(id_, mutant).scenario, change=mutant.as_json())
            for id_, mutant in self.assigned.items()
        }

    def _candidates(self, id_: str) -> list[Mutant]:
        """The remembered one, then changes of value, which say the most about a rule."""
        hinted = self.hints.get(id_, ("", ""))[0]
        mutants = (m for d in self.claims.inside(id_) for m in self.lab.mutants(d))
        return sorted(
            mutants, key=lambda m: (m.key != hinted, m.edit.operator in ("drop", "stage"))
        )

    def _place(self, id_: str, visited: set[object]) -> bool:
        candidates = self._candidates(id_)
        for mutant in candidates:
            site = _site(mutant)
            has_room = site not in visited and len(self.holders[site]) < IDS_PER_MUTANT
            if has_room and self._verdict(id_, mutant).status == "killed":
                return self._assign(id_, mutant)
        for mutant in candidates:
            if (site := _site(mutant)) in visited or self._verdict(id_, mutant).status != "killed":
                continue
            visited.add(site)
            for other in self.holders[site]:
                if self._place(other, visited):
                    self.holders[site].remove(other)
                    return self._assign(id_, mutant)
        return False

    def _assign(self, id_: str, mutant: Mutant) -> bool:
        self.holders[_site(mutant)].append(id_)
        self.assigned[id_] = mutant
        return True

    def _verdict(self, id_: str, mutant: Mutant) -> Verdict:
        key, title = self.hints.get(id_, ("", ""))
        best = Verdict("unreached")
        for scenario in sorted(self.claims.covering[id_], key=lambda s: s.name != title):
            if (mutant, scenario) not in self.verdicts:
                remembered = (mutant.key, scenario.name) == (key, title)
                runs = remembered or self.lab.reaches(scenario, mutant)
                verdict = self.lab.trial(mutant, [scenario]) if runs else Verdict("unreached")
                self.verdicts[mutant, scenario] = verdict
            verdict = self.verdicts[mutant, scenario]
            if verdict.status == "killed":
                return verdict
            best = verdict if best.status != "error" and verdict.status != "unreached" else best
        return best

    def _why(self, id_: str) -> str:
        candidates = self._candidates(id_)
        counts = Counter(self._verdict(id_, mutant).status for mutant in candidates)
        if not candidates:
            return (
                "what cites it has nothing in force to mutate; "
                "cite it where its number, test or statement is"
            )
        if counts["killed"]:
            return (
                f"each mutant that its scenarios kill already proves {IDS_PER_MUTANT} other ids; "
                "cite it on a rule of its own, or expect more of this one"
            )
        if counts["unreached"] == len(candidates):
            return "its scenarios never run the rules that cite it"
        return (
            f"no `expect` fails under any mutant of its rules ({counts['survived']} survive, "
            f"{counts['error']} only cause an error or refusal, {counts['unreached']} never run)"
        )
