"""Scenarios: set-up, scripted dice and answers, steps and expectations."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from rulewright import limits
from rulewright.compiler import explain, forms, statements
from rulewright.compiler.heads import read_heads
from rulewright.compiler.program import NOTHING, Node
from rulewright.compiler.reader import Reader
from rulewright.compiler.scope import Scope
from rulewright.compiler.statements import alone, extent
from rulewright.syntax.notation import NotationError, parse_dice
from rulewright.syntax.tree import Line, Term, Terms, find, span_of, spell, spell_line, split


def cases(scope: Scope, lines: Sequence[Line]) -> Iterator[tuple[str, Node]]:
    """One run of the scenario, or one for each row of its table."""
    tables = [line for line in lines if line.head == "rows"]
    lines = [line for line in lines if line.head != "rows"]
    if not tables:
        yield "", _case(scope, lines)
        return
    names = [spell(name) for name in split(tables[0].terms[1:], ",")]
    if tables[1:] or not tables[0].block:
        hint = "A scenario has one `rows a, b:` line, with a row on each line under it."
        raise scope.mistake("misplaced", "These rows cannot be read.", tables[-1].terms, hint)
    if len(tables[0].block) * sum(1 for line in lines for _ in line.walk()) > limits.SCENARIO_LINES:
        message = f"With its rows, this comes to more than {limits.SCENARIO_LINES:,} lines."
        raise scope.mistake("limit", message, tables[0].terms, "Split the scenario.")
    for row in tables[0].block:
        cells = split(row.terms, ",")
        if len(cells) != len(names) or row.colon:
            message = f"This row has {len(cells)} values for {len(names)} columns."
            raise scope.mistake("bad-row", message, row.terms, "Put a comma between values.")
        values = dict(zip(names, map(_whole, cells), strict=True))
        yield spell(row.terms), _case(scope, [_filled(line, values) for line in lines])


def _whole(cell: Terms) -> Terms:
    """A sum stays one value wherever it is put, as in `hp - lost` with `8 + 4` or `1 gp - 2 sp`."""
    bare = [b for a, b in pairwise((*cell[:1], *cell)) if (a.kind, b.kind) != ("number", "word")]
    signs = (term.word in ("+", "-", "*", "/") for term in bare[1::2])
    is_sum = len(bare) > 1 and len(bare) % 2 and all(signs)
    touching = len(cell) == 3 and cell[0].span[2:] == cell[1].span[:2]  # The odds `3/8`.
    return (Term("group", "", span_of(cell), cell),) if is_sum and not touching else cell


def _filled(line: Line, values: Mapping[str, Terms]) -> Line:
    block = tuple(_filled(inner, values) for inner in line.block)
    return line._replace(terms=_substitute(line.terms, values), block=block)


def _substitute(terms: Terms, values: Mapping[str, Terms]) -> Terms:
    """Each column's name gives way to the row's terms, wherever it is written."""
    out: list[Term] = []
    for term in terms:
        cell = values.get(term.text, ()) if term.kind in ("word", "field") else ()
        if cell and term.kind == "word":
            out += cell
            continue
        items = _substitute(term.items, values)
        if term.kind == "group" and [item.kind for item in items] == ["group"]:
            items = items[0].items
        if term.kind == "field" and len(items) > 1:
            items = (Term("group", "", span_of(items), items),)
        renames = len(cell) == 1 and cell[0].kind == "word"
        out.append(term._replace(items=items, text=cell[0].text if renames else term.text))
    return tuple(out)


def _case(scope: Scope, lines: Sequence[Line]) -> Node:
    steps = []
    scope = in_scenario(scope)
    for group in statements.grouped(lines):
        node, scope = statements.attempt(scope, group, step)
        steps += [node] if node else []
    return Node("case", None, tuple(steps))


def in_scenario(scope: Scope) -> Scope:
    return replace(scope, scenario={"dice": _dice, "answer": _answer, "expect": _expect})


def step(scope: Scope, group: list[Line]) -> tuple[Node, Scope]:
    """One top-level statement. The names that it makes live in the game, for later steps."""
    line = group[0]
    if line.head == "given" and len(group) == 1:
        node, scope = _given(scope, line)
    elif line.head == "let" and len(group) == 1:
        node, scope = statements.let(scope, line, "name")
    else:
        node, scope = statements.statement(scope, group)
    return Node("step", "; ".join(map(spell_line, group)), (node,), extent(line)), scope


def _given(scope: Scope, line: Line) -> tuple[Node, Scope]:
    """`given aria, bram: creature with FIELD LINES`"""
    names = split(line.terms[1:], ",")
    if not names or not line.block or any(len(name) > 1 for name in names):
        hint = "Write `given aria: creature with strength 16`."
        raise scope.mistake("missing", "`given` needs a name and a kind.", line.terms, hint)
    reader, first = Reader(scope), line.block[0]
    terms = (line.terms[0]._replace(text="new"), *first.terms)
    made = next(forms.new(reader, terms), None)
    if made is None:
        raise explain.expression(reader, terms, "kind thing", line.terms)
    more = (*first.block, *line.block[1:])
    lines = [node for each in more for node in statements.field_lines(scope, each, made.type)]
    thing, *described = reader.settled(made.node).kids
    nodes = []
    for (name,) in names:
        scope = scope.bind(scope.require_new(name), made.type, "name")
        entered = Node("enter", name.text, (thing,), name.span)
        nodes.append(Node("describe", None, (entered, *described, *lines), extent(line)))
    return Node("block", None, tuple(nodes), extent(line)), scope


def _dice(scope: Scope, line: Line) -> Node:
    """`dice d8: 5, 2`"""
    try:
        die = parse_dice(spell(line.terms[1:]))
    except NotationError:
        die = ()
    if die[:2] != ("pool", 1) or die[3] or not line.block:
        hint = "Name one die and its faces in order: `dice d8: 5, 2`."
        raise scope.mistake("bad-dice", "These dice cannot be read.", line.terms, hint)
    faces = (alone(scope, row).expect(row.terms, "list of number", row.terms) for row in line.block)
    return Node("script", die[2], tuple(faces), extent(line))


def _answer(scope: Scope, line: Line) -> Node:
    """`answer yes, no`, `answer half to "cover"`, or `answer defaults`."""
    reader, terms = alone(scope, line), line.terms[1:]
    span = span_of(line.terms)
    if spell(terms) == "defaults":
        return Node("defaults", None, (), span)
    about = ""
    if len(terms) > 2 and terms[-2].word == "to" and terms[-1].kind == "text":
        terms, about = terms[:-2], terms[-1].text
    answers = []
    for piece in split(terms, ",") or [()]:
        # The question is not known yet, so every meaning of the answer is kept.
        meanings = reader.readings(piece) or [reader.infer(piece, line.terms)]
        answers.append(Node("answer", about, tuple(reader.settled(m.node) for m in meanings), span))
    return Node("block", None, tuple(answers), span)


def _expect(scope: Scope, line: Line) -> Node:
    terms, span = line.terms[1:], extent(line)
    words = [term.word for term in terms]
    if words[:1] == ["refusal"]:
        reason = Reader(scope).expect(terms[1:], "text", line.terms)
        return Node("refusal", spell(terms), (reason, statements.body(scope, line)), span)
    reader = alone(scope, line)
    if "happened" in words:
        return _happened(reader, line)
    if words[:2] in (["chance", "of"], ["mean", "of"]) and "is" in words:
        return _odds(reader, line)
    return Node("expect", spell(terms), (reader.expect(terms, "truth", line.terms),), span)


def _happened(reader: Reader, line: Line) -> Node:
    """`expect HEAD happened`, `never happened`, `happened once` or `happened 3 times`."""
    terms = line.terms[1:]
    cut = find(terms, "happened")
    head, rest = terms[:cut], terms[cut + 1 :]
    times = NOTHING
    if head and head[-1].word == "never" and not rest:
        head, times = head[:-1], Node("const", 0)
    elif spell(rest) == "once":
        times = Node("const", 1)
    elif rest and rest[-1].word == "times":
        times = reader.expect(rest[:-1], "number", line.terms)
    elif rest:
        hint = "Write `happened`, `never happened`, `happened once` or `happened 2 times`."
        raise reader.scope.mistake("misplaced", "This count cannot be read.", rest, hint)
    found = read_heads(reader.scope, head, line.terms)
    heads = (Node("on", list(each.on), (each.guard,), span_of(head)) for each in found)
    return Node("happened", spell(terms), (times, *heads), span_of(line.terms))


def _odds(reader: Reader, line: Line) -> Node:
    """`expect chance of CONDITION is 3/8` (or `about 38%`); `expect mean of X is 55/4`."""
    terms = line.terms[1:]
    cut = max(i for i, term in enumerate(terms) if term.word == "is")
    about = terms[cut + 1 : cut + 2] and terms[cut + 1].word == "about"
    figure = "".join(term.text for term in terms[cut + 1 + bool(about) :])
    top, slash, bottom = figure.removeprefix("-").removesuffix("%").partition("/")
    if (
        not top.replace(".", "", 1).isdecimal()
        or len(figure) > 200
        or (slash and not (top.isdecimal() and bottom.isdecimal() and int(bottom)))
    ):
        hint = "Write a fraction such as `3/8`, a number, or `about 38%`."
        raise reader.scope.mistake("bad-odds", "This figure cannot be read.", terms[cut:], hint)
    wanted = "truth" if terms[0].word == "chance" else "number"
    value = reader.expect(terms[2:cut], wanted, line.terms)
    return Node("odds", [spell(terms), figure, bool(about)], (value,), span_of(line.terms))
