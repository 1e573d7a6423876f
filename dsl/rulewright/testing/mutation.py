"""Mutation testing: make one small change to a rule, and see whether an `expect` notices."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from rulewright.compiler.fingerprint import digest
from rulewright.compiler.program import PROOFS, Clause, Declaration, Node
from rulewright.diagnostics import InputError
from rulewright.packs.loader import Loaded
from rulewright.runtime.engine import Engine
from rulewright.testing import runner
from rulewright.testing.mutation_edits import Edit, Editor, Path, excerpt
from rulewright.testing.parallel import Progress, quietly, spread
from rulewright.testing.suite import Suite

Position = tuple[str, int, int]


@dataclass(frozen=True, eq=False)
class Mutant:
    """One change to the source. An `on` line with several heads makes it in several clauses."""

    declaration: Declaration
    edits: Sequence[tuple[Clause, Edit]]
    before: str
    after: str
    """The lines that it touches, as they are and as they would be."""
    key: str
    """Stays the same when lines move."""

    @property
    def edit(self) -> Edit:
        return self.edits[0][1]

    @property
    def line(self) -> int:
        return self.edit.span[0]

    @property
    def anchor(self) -> Position | None:
        """What a scenario must run to meet it, if that can be told."""
        line, column = self.edit.anchor[:2]
        return (self.declaration.file, line, column) if line else None

    def substitutes(self) -> dict[Clause, Clause]:
        changed: dict[Clause, Clause] = {}
        for original, edit in self.edits:
            clause = changed.get(original, original)
            whole = Node("clause", None, (clause.node, *clause.guards))
            node, *guards = _with(whole, edit.path, edit.node).kids
            changed[original] = replace(clause, node=node, guards=tuple(guards))
        return changed

    def as_json(self) -> dict[str, object]:
        return {
            "declaration": self.declaration.key,
            "file": self.declaration.file,
            "line": self.line,
            "operator": self.edit.operator,
            "before": self.before,
            "after": self.after,
        }


def _with(node: Node, path: Path, new: Node) -> Node:
    if not path:
        return new
    kids = list(node.kids)
    kids[path[0]] = _with(kids[path[0]], path[1:], new)
    return node._replace(kids=tuple(kids))


class Verdict(NamedTuple):
    status: str
    """`killed`, `survived`, `error` (scenarios broke, but no `expect` failed) or `unreached`."""
    scenario: str = ""


class Lab:
    """Makes a pack's mutants, and runs its scenarios with and without them."""

    def __init__(self, loaded: Loaded) -> None:
        self.suite = Suite(loaded, snapshots=False)
        self.program = loaded.program
        self.pack = loaded.pack.name
        self.scenarios = [s for s in self.suite.scenarios() if not self.suite.mark_of(s)]
        self._mutants: dict[Declaration, list[Mutant]] = {}
        self._lines: dict[str, list[str]] = {}
        self._seen: dict[Declaration, set[Position]] = {}

    def own(self, only: Sequence[str] = ()) -> list[Declaration]:
        """The pack's rules, or those with one of these words in their file's path or their name."""
        found = [
            d
            for d in self.program.declarations
            if d.layer == self.pack
            and d.kind not in PROOFS
            and (not only or any(self._is_named(d, word) for word in only))
        ]
        if only and not found:
            raise InputError(f"no rule file or name in {self.pack} matches `{' '.join(only)}`.")
        return found

    def _is_named(self, declaration: Declaration, word: str) -> bool:
        if word.endswith(".rules") or "/" in word:
            return word.removeprefix("./") in declaration.file
        return word in declaration.key or declaration.file.endswith(f"/{word}.rules")

    def in_force(self, declaration: Declaration) -> list[Clause]:
        """Its clauses that no overlay has taken out."""
        definition = self.program.definitions.get(declaration.key)
        if definition is None or definition.removed:
            return []
        return [clause for clause in definition.clauses if clause.declaration is declaration]

    def lines(self, file: str) -> list[str]:
        if file not in self._lines:
            self._lines[file] = self.program.sources[file].split("\n")
        return self._lines[file]

    def mutants(self, declaration: Declaration) -> list[Mutant]:
        if declaration not in self._mutants:
            self._mutants[declaration] = list(self._make(declaration))
        return self._mutants[declaration]

    def _make(self, declaration: Declaration) -> Iterable[Mutant]:
        lines = self.lines(declaration.file)
        groups: dict[tuple[object, ...], list[tuple[Clause, Edit]]] = defaultdict(list)
        for clause, edit in self._edits(declaration, Editor(self.program.symbols, lines)):
            groups[edit.span, edit.operator, edit.text].append((clause, edit))
        repeats = Counter[str]()
        for _, edits in sorted(groups.items(), key=lambda group: group[0]):
            edit = edits[0][1]
            first, start, last, end = edit.span
            before = "\n".join(lines[first - 1 : last])
            after = lines[first - 1][: start - 1] + edit.text + lines[last - 1][end - 1 :]
            change = f"{declaration.pack} {declaration.key} {excerpt(lines, edit.span)} {after}"
            repeats[change] += 1
            key = digest(" ".join(change.split()), str(repeats[change]))[:12]
            yield Mutant(declaration, edits, before, after if after.strip() else "", key)

    def _edits(self, declaration: Declaration, editor: Editor) -> Iterable[tuple[Clause, Edit]]:
        for clause in self.in_force(declaration):
            yield from ((clause, edit) for edit in editor.of_clause(clause))
        # An overlay's `when` guards its own clauses and, negated, those that it overrides.
        definition = self.program.definitions.get(declaration.key)
        for clause in definition.clauses if definition and declaration.verb else ():
            for i, guard in enumerate(clause.guards, 1):
                negated = guard.op == "not" and not guard.span[0]
                test, path = (guard.kids[0], (i, 0)) if negated else (guard, (i,))
                if test.span[0] == declaration.line and editor.follows_when(test):
                    yield from ((clause, edit) for edit in editor.of_guard(test, path))

    # Running

    @cached_property
    def _engine(self) -> Engine:
        return Engine(self.program)

    def run(self, scenario: Declaration, covering: bool = False) -> runner.Outcome:
        """As `test` runs it, but with no snapshot."""
        # Entries are made once for each engine, so a shared one would hide who needs them.
        engine = Engine(self.program, covering=True) if covering else self._engine
        return runner.run(engine, scenario, lenient=self.suite.is_inherited(scenario))

    def reaches(self, scenario: Declaration, mutant: Mutant) -> bool:
        if scenario not in self._seen:
            self._seen[scenario] = self.run(scenario, covering=True).seen
        return mutant.anchor is None or mutant.anchor in self._seen[scenario]

    def survey(self, progress: Progress = quietly) -> Survey:
        """Run every scenario once, noting what it reaches."""

        def seen_by(scenario: Declaration) -> tuple[bool, set[Position]]:
            outcome = self.run(scenario, covering=True)
            return outcome.passed, outcome.seen

        survey = Survey([], [], {})
        results = spread(seen_by, self.scenarios, "scenarios", progress)
        for scenario, (passed, seen) in zip(self.scenarios, results, strict=True):
            (survey.passing if passed else survey.failing).append(scenario)
            for position in seen if passed else ():
                survey.reaching.setdefault(position, []).append(scenario)
        return survey

    def trial(self, mutant: Mutant, scenarios: Iterable[Declaration]) -> Verdict:
        """Stops at the first scenario that kills it. They must all pass without it."""
        engine = Engine(self.program, substitutes=mutant.substitutes())
        verdict = Verdict("unreached")
        for scenario in scenarios:
            try:
                failures = runner.run(engine, scenario, lenient=True).failures
                if any(failure.kind == "expect" for failure in failures):
                    return Verdict("killed", scenario.name)
                broke = bool(failures)
            except Exception:  # A mutant has been through no checks, so it can break anything.
                broke = True
            if verdict.status != "error":
                verdict = Verdict("error", scenario.name) if broke else Verdict("survived")
        return verdict

    def trials(
        self, mutants: Sequence[Mutant], survey: Survey, progress: Progress = quietly
    ) -> list[Verdict]:
        def judge(mutant: Mutant) -> Verdict:
            reaching = survey.reaching.get(mutant.anchor, []) if mutant.anchor else survey.passing
            cited, topic = set(mutant.declaration.cites), mutant.declaration.file.rpartition("/")[2]
            likeliest = sorted(
                reaching, key=lambda s: (cited.isdisjoint(s.cites), not s.file.endswith(topic))
            )
            return self.trial(mutant, likeliest)

        return spread(judge, mutants, "mutants", progress)


class Survey(NamedTuple):
    passing: list[Declaration]
    failing: list[Declaration]
    reaching: dict[Position, list[Declaration]]
    """The passing scenarios that run each clause and statement."""
