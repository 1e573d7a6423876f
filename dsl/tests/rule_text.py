"""Hypothesis strategies for rule files: shaped like the grammar, or real lines with a slip."""

import re
from functools import cache

from hypothesis import strategies as st

from rulewright.packs.manifest import BUNDLE

_WORDS = """a b x hp target bearer self creature number truth dice text list of thing attack damage
    on at by with when if else for in where let is not and or has as to new raise perform ask any
    each first every max min yes no nothing roll return stop cancel note requires try given expect
    answer rows happened refusal chance mean cites covers waive before stages stage action modified
    quiet during remove repeat times change observe last ongoing sorted from default game é"""
_HEADS = """rule r|kind k|kind k is creature|event e|scale s|creature c|action jab|option o|phrase p
|phrase p (x: number) -> number|trigger t|table t[x: number] -> number|scenario "s"|probe "p"
|amend kind creature|extend kind creature|replace rule r|remove|requirement a.b-1|supersede "s"
|use"""
_SIGNS = ["+", "-", "*", "/", "%", "<", ">=", "==", "=", "+=", "->", ",", ",", ".", "'s", "−", "×"]
_VALUES = ["0", "1", "30", "d20", "2d6kh1", "d%", '"a # b"', '"{x}"', '"{}"', "“hi”", '""']

gaps = st.sampled_from([" ", " ", " ", " ", "", "  ", "\t", "\u00a0"])
atoms = st.sampled_from(_WORDS.split()) | st.sampled_from(_SIGNS + _VALUES)


def _run(terms):
    return st.lists(st.tuples(terms, gaps).map("".join), min_size=1, max_size=5).map("".join)


terms = st.recursive(
    atoms,
    lambda inner: st.builds(
        str.format, st.sampled_from(["({})", "[{}]", "(x: {})", "({}\n      )"]), _run(inner)
    ),
    max_leaves=4,
)
_asides = st.sampled_from(
    ["", "", "", "", "\n", "\n\n", "# note\n", "## Doc.\n", "     ## Lost.\n\n"]
)
_ends = st.sampled_from(["", "", "", " ", " # why", "#x"])


@st.composite
def _lines(draw, margin, depth):
    heads = st.sampled_from(_HEADS.replace("\n", "").split("|"))
    head = (
        draw(_run(terms))
        if margin
        else draw(heads) + draw(st.just("") | _run(terms).map(" {}".format))
    )
    text = draw(_asides) + margin + head
    form = draw(st.sampled_from(["plain", "inline", "wrapped", "block", "block"][: 3 + 2 * depth]))
    if form == "block":
        inner = _lines(margin + draw(st.sampled_from([" ", "  ", "    ", "\t"])), depth - 1)
        return f"{text}:{draw(_ends)}\n" + "".join(draw(st.lists(inner, min_size=1, max_size=3)))
    if form != "plain":
        text += (":" + draw(gaps) if form == "inline" else f",\n{margin}   ") + draw(_run(terms))
    return text + draw(_ends) + "\n"


programs = st.lists(_lines("", 2), min_size=1, max_size=3).map("".join)


@cache
def real_files():
    folders = [BUNDLE / "stdlib", BUNDLE / "packs", BUNDLE / "conformance"]
    return sorted(path for folder in folders for path in folder.rglob("*.rules"))


@st.composite
def slipped(draw, text):
    """`text` with a word dropped, swapped, doubled or added, or a line cut short or lost."""
    lines = text.split("\n")
    chance = draw(st.randoms(use_true_random=True))
    at = chance.choice([i for i, line in enumerate(lines) if line.strip()[:1] not in ("", "#")])
    margin = lines[at][: -len(lines[at].lstrip())]
    words = re.findall(r'"[^"]*"|[\w.]+|[-+=!<>]=|->|\S', lines[at])
    i, j = chance.randrange(len(words)), chance.randrange(len(words))
    other = chance.choice([*_WORDS.split(), *_SIGNS, *_VALUES, "()", "[]", *words * 8])
    slips = [[], [], [other], [other], [words[i], other], [words[j], words[i]]]
    edits = [words[:i] + slip + words[i + 1 :] for slip in slips]
    edits += [words[:i], words[:i] + words[-1:], words[: min(i, j)] + words[max(i, j) :]]
    lines[at] = margin + " ".join(chance.choice(edits)).replace(" [", "[", chance.randrange(2))
    return "\n".join(lines)
