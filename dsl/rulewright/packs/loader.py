"""Reads a pack, what it extends and the library modules that they use, and compiles them."""

from __future__ import annotations

import gc
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from rulewright import limits
from rulewright.compiler.build import SourceFile, build
from rulewright.compiler.fingerprint import digest
from rulewright.compiler.program import Program
from rulewright.compiler.slips import without_echoes
from rulewright.compiler.symbols import STDLIB, Layer
from rulewright.diagnostics import CompileError, Diagnostic, InputError, Place, did_you_mean
from rulewright.files import composed, read_text
from rulewright.packs.cache import Cache
from rulewright.packs.ledger import check_ids
from rulewright.packs.manifest import BUNDLE, MANIFEST, Pack, find_pack
from rulewright.syntax.parser import parse
from rulewright.syntax.tree import pack_tree
from rulewright.workers import cores, mapped

LOOSE = "(loose files)"
"""Files from outside any pack form a pack of this name, on top of the one they run against."""
_WORTH_A_POOL = 60_000
_MOST_PACKS = 32


@dataclass(frozen=True)
class Loaded:
    pack: Pack
    packs: tuple[Pack, ...]
    """Bases first, ending with `pack`."""
    program: Program
    diagnostics: tuple[Diagnostic, ...]

    @property
    def errors(self) -> list[Diagnostic]:
        return [d for d in self.diagnostics if d.severity == "error"]

    def sound(self) -> Loaded:
        """Itself, or a `CompileError`."""
        if self.errors:
            raise CompileError(self.errors)
        return self


def load(
    pack: Pack | str | Path,
    *,
    loose: Sequence[Path] = (),
    scenarios: bool | Sequence[Path] = True,
    unsaved: Mapping[Path, str] | None = None,
) -> Loaded:
    """Compile a pack. Check `errors`, or call `sound`, before running it.

    `scenarios` says which scenario files to read: all, none, or only some. `unsaved` gives text to
    use in place of what is on disk; its files need not exist.
    """
    pack = pack if isinstance(pack, Pack) else find_pack(pack)
    packs = with_bases(pack)
    texts = dict(unsaved or {})
    layers = [Layer(STDLIB, STDLIB, 0, frozenset([STDLIB]))]
    placed: list[tuple[Path, Layer]] = []
    for each in packs:
        bases = (base.name for base in with_bases(each))
        layers.append(
            layer := Layer(each.name, each.name, len(layers), frozenset([STDLIB, *bases]))
        )
        folder = each.proof / "scenarios"
        drafts = [p for p in texts if p.is_relative_to(each.root) or p.is_relative_to(folder)]
        rules = {*each.rule_files(), *(p for p in drafts if not p.is_relative_to(folder))}
        placed += [(path, layer) for path in sorted(rules)]
        tests = {*each.scenario_files(), *drafts} - rules if scenarios else set()
        for path in sorted(p for p in tests if isinstance(scenarios, bool) or p in scenarios):
            name = f"{each.name}/{path.relative_to(folder).as_posix()}"
            layers.append(Layer(name, each.name, len(layers), layer.sees | {name}))
            placed.append((path, layers[-1]))
    if loose:
        layers.append(Layer(LOOSE, LOOSE, len(layers), layer.sees | {LOOSE}))
        placed += [(path, layers[-1]) for path in loose]
    # The compiler makes many objects and no garbage, so collecting as it goes is wasted work.
    collecting = gc.isenabled()
    gc.disable()
    try:
        cache, problems = Cache("syntax"), list[Diagnostic]()
        files = _read(placed, texts, cache, problems)
        files = _library(files, layers[0], texts, cache, problems) + files
        program, found = build(files, layers, Cache("compiler"))
    finally:
        if collecting:
            gc.enable()
    found = without_echoes(found, problems[: limits.ERRORS], program.sources)
    problems = _few(chain(problems, check_ids(program, packs)))
    order = {file.path: i for i, file in enumerate(files)}
    diagnostics = sorted(problems + found, key=lambda d: (order.get(d.place.file, 0), d.place))
    return Loaded(pack, tuple(packs), program, tuple(diagnostics))


def with_bases(pack: Pack) -> list[Pack]:
    """Bases first, ending with `pack`."""
    return _with_bases(pack, [], [])


def syntax_errors(texts: Mapping[Path, str]) -> list[Diagnostic]:
    """Parse files of no particular pack, through the cache."""
    layer, problems = Layer(LOOSE, LOOSE, 0, frozenset()), list[Diagnostic]()
    _read([(path, layer) for path in texts], texts, Cache("syntax"), problems)
    return sorted(problems, key=lambda problem: problem.place)


def _with_bases(pack: Pack, done: list[Pack], above: list[Pack]) -> list[Pack]:
    if pack in above:
        links = " -> ".join(each.name for each in (*above, pack))
        raise InputError(
            f"{pack.root / MANIFEST}: packs extend each other ({links}). Remove one link."
        )
    if pack not in done:
        if len(done) + len(above) >= _MOST_PACKS:
            raise InputError(
                f"{above[0].root / MANIFEST}: with all that it extends, this is more than "
                f"{_MOST_PACKS} packs. Merge some."
            )
        for base in pack.bases():
            _with_bases(base, done, [*above, pack])
        if twin := next((other for other in done if other.name == pack.name), None):
            raise InputError(
                f"{pack.root} and {twin.root} are both called `{pack.name}`. Rename one."
            )
        done.append(pack)
    return done


def _composed(text: str, file: str) -> str:
    for number, line in enumerate(text.split("\n"), 1):
        if len(line) > limits.LINE_CHARACTERS:
            raise InputError(
                f"{file}:{number}: this line is over the limit of {limits.LINE_CHARACTERS:,} "
                "characters. Split it."
            )
    return composed(text)


def _few(problems: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Those up to the limit, and then one that says so."""
    found = list(islice(problems, limits.ERRORS + 1))
    if len(found) > limits.ERRORS:
        message = f"Checking stopped after {limits.ERRORS} errors."
        found[-1] = Diagnostic("limit", message, found[-1].place, "Fix those first.")
    return found


def _parse(text: str, file: str) -> tuple[list[Any], list[Diagnostic]]:
    lines, problems = parse(text, file)
    return pack_tree(lines), _few(problems)


def _read(
    placed: list[tuple[Path, Layer]],
    unsaved: Mapping[Path, str],
    cache: Cache,
    problems: list[Diagnostic],
) -> list[SourceFile]:
    texts = {str(path): unsaved[path] if path in unsaved else read_text(path) for path, _ in placed}
    texts = {file: _composed(text, file) for file, text in texts.items()}
    trees = {file: cache.get(digest("tree", text)) for file, text in texts.items()}
    cold = sorted(
        (file for file, tree in trees.items() if tree is None), key=lambda f: -len(texts[f])
    )
    jobs = cores() if sum(len(texts[file]) for file in cold) > _WORTH_A_POOL else 1
    with mapped(lambda file: _parse(texts[file], file), cold, jobs) as results:
        parsed = list(results)
    for file, (tree, found) in zip(cold, parsed, strict=True):
        trees[file] = tree
        problems += found
        if not found:
            cache.put(digest("tree", texts[file]), tree)
    return [
        SourceFile(str(path), layer, texts[str(path)], trees[str(path)]) for path, layer in placed
    ]


def _library(
    files: list[SourceFile],
    layer: Layer,
    unsaved: Mapping[Path, str],
    cache: Cache,
    problems: list[Diagnostic],
) -> list[SourceFile]:
    """`core`, and every module that a `use` line names. A module comes after those that it uses."""
    known = {path.stem: path for path in (BUNDLE / STDLIB).glob("*.rules")}
    modules: dict[str, SourceFile | None] = {}

    def include(name: str) -> None:
        if name not in modules:
            modules[name] = None
            (file,) = _read([(known[name], layer)], unsaved, cache, problems)
            follow(file)
            del modules[name]
            modules[name] = file

    def follow(file: SourceFile) -> None:
        for (terms, *_), _ in file.tree:
            for _, name, span, _ in terms[1:] if terms[0][1] == "use" else ():
                if name in known:
                    include(name)
                elif name != ",":
                    hint = did_you_mean(
                        name, known, f"The modules are: {', '.join(sorted(known))}."
                    )
                    place = Place(file.path, span[0], span[1], span[3])
                    problems.append(
                        Diagnostic("unknown-name", f"There is no module `{name}`.", place, hint)
                    )

    include("core")
    for file in files:
        follow(file)
    return [file for file in modules.values() if file]
