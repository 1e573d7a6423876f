"""The first line of a declaration, and the lines that declare fields."""

from __future__ import annotations

from dataclasses import dataclass, field

from rulewright.compiler.program import PROOFS
from rulewright.compiler.symbols import Layer
from rulewright.diagnostics import Mistake, Place
from rulewright.syntax.tree import Line, Term, Terms, find, spell, split

VERBS = ("extend", "amend", "replace", "remove")
SORTS = (
    *("use", "scale", "table", "kind", "event", "rule", "action", "phrase", "trigger", "option"),
    *PROOFS,
)
"""The words that begin a declaration. Any other first word names a kind, and begins an entry."""


def place_of(file: str, terms: Terms | Term) -> Place:
    first, last = (terms, terms) if isinstance(terms, Term) else (terms[0], terms[-1])
    end = last.span[3] if last.span[2] == first.span[0] else 0
    return Place(file, first.span[0], first.span[1], end)


@dataclass
class Header:
    """A declaration before its body is compiled. `key` is filled in when it is declared."""

    line: Line
    file: str
    layer: Layer
    verb: str
    sort: str
    name: str
    terms: Terms
    """What follows the sort, up to any overlay condition."""
    condition: Terms
    key: str = ""
    owner: Header | None = None
    """The entry that an action is declared in."""
    actions: list[Header] = field(default_factory=list)

    @property
    def place(self) -> Place:
        return place_of(self.file, self.line.terms)

    @property
    def adds(self) -> bool:
        """Whether it may bring new names."""
        return self.verb in ("", "extend", "replace")

    def mistake(self, code: str, message: str, help: str, at: Terms | Term = ()) -> Mistake:
        return Mistake(code, message, place_of(self.file, at) if at else self.place, help)


def read_header(line: Line, file: str, layer: Layer, owner: Header | None = None) -> Header:
    terms = line.terms
    verb = terms[0].word if terms[0].word in VERBS and terms[1:] else ""
    sort, terms = terms[bool(verb)].word, terms[1 + bool(verb) :]
    cut = find(terms, "when") if verb else len(terms)
    name = ""
    if terms:
        named = terms[0].stem
        wanted = {"scenario": "text", "probe": "text", "supersede": "text", "requirement": "id"}
        name = named.text if named.kind == wanted.get(sort, "word") else ""
    if owner and not name:
        name, terms, cut = owner.name, (owner.terms[0], *terms), cut + 1
    end = find(terms, ",", cut)
    rest, condition = terms[:cut] + terms[end:], terms[cut + 1 : end]
    header = Header(line, file, layer, verb, sort, name, rest, condition, owner=owner)
    if not sort or not header.terms or not (name or sort in ("phrase", "trigger")):
        example = 'scenario "what it shows":' if sort == "scenario" else "rule critical_damage:"
        raise header.mistake(
            "bad-declaration",
            "A declaration begins with what it is, then its name.",
            f"Write something like `{example}`.",
        )
    if cut < len(terms) and not header.condition:
        raise header.mistake("bad-declaration", "`when` has no condition.", "Add one.")
    return header


@dataclass(frozen=True)
class FieldLine:
    """`by attacker: creature`, `slots[level: number]: number`, `speed: number = 30, modified`."""

    name: Term
    roles: tuple[str, ...]
    key: Terms
    type: Terms
    formula: Terms
    modified: Terms
    doc: str
    quiet: bool = False
    window: Terms = ()


def read_field(line: Line, in_event: bool) -> FieldLine | None:
    """The field that a line declares, if it declares one."""
    *roles, last = line.terms
    if len(line.block) != 1 or last.kind not in ("word", "index") or (roles and not in_event):
        return None
    if last.word in ("else", "try") or line.block[0].head == "on":
        return None
    if any(term.word != "/" for term in roles[1::2]):
        return None
    name, key = (last.items[0], last.items[1].items) if last.kind == "index" else (last, ())
    terms, modified = line.block[0].terms, ()
    quiet = [term.word for term in terms[-2:]] == [",", "quiet"]
    terms = terms[:-2] if quiet else terms
    timed = in_event and [term.word for term in terms[-3:-1]] == [",", "after"]
    terms, window = (terms[:-3], terms[-2:]) if timed else (terms, ())
    pieces = split(terms, ",")
    if len(pieces) > 1 and pieces[-1][0].word == "modified":
        terms, modified = terms[: -len(pieces[-1]) - 1], pieces[-1]  # type: ignore[assignment]
    cut = find(terms, "=")
    words = tuple(term.word for term in roles[::2])
    type_, formula = terms[:cut], terms[cut + 1 :]
    return FieldLine(name, words, key, type_, formula, modified, line.doc, quiet, window)


def read_slot(terms: Terms, file: str, at: Term) -> tuple[str, Terms, Terms]:
    """The name, type and default of `name: type = default`."""
    if len(terms) < 3 or terms[0].kind != "word" or terms[1].word != ":":
        raise Mistake(
            "bad-declaration",
            f"`{spell(terms)}` needs a name and a type.",
            place_of(file, at),
            "Write it like `target: creature`.",
        )
    cut = find(terms, "=")
    return terms[0].text, terms[2:cut], terms[cut + 1 :]


def slot_groups(terms: Terms) -> list[Term]:
    """Every `(name: type)` of a wording, the optional ones too."""
    found: list[Term] = []
    for term in terms:
        found += [term] if term.kind == "group" else slot_groups(term.items)
    return found


def action_parts(header: Header) -> tuple[Terms, Terms]:
    """An action's wording after its name, and the field lines after the first comma."""
    cut = find(header.terms, ",")
    return header.terms[1:cut], header.terms[cut + 1 :]
