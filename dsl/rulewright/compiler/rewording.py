"""Small repairs to a line that has no reading. One is suggested only if it makes the line read."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator

from rulewright.syntax.tree import Terms, span_of

_MOST_TERMS = 16
_LONGEST_NAME = 4
_ARTICLES = ("a", "an", "the")


def repaired(terms: Terms, known: Container[str], reads: Callable[[Terms], object]) -> Terms:
    """With a name's words joined, an article dropped or `20 hp` turned round; else nothing."""
    if len(terms) > _MOST_TERMS:
        return ()
    for joined in (terms, *_joined(terms, known)):
        for each in (joined, *_without_article(joined), *_turned(joined)):
            if each is not terms and reads(each):
                return each
    return ()


def _joined(terms: Terms, known: Container[str]) -> Iterator[Terms]:
    for start in range(len(terms)):
        for end in range(min(start + _LONGEST_NAME, len(terms)), start + 1, -1):
            run = terms[start:end]
            name = "_".join(term.text for term in run).lower()
            if name in known and all(term.kind == "word" for term in run):
                word = run[0]._replace(text=name, span=span_of(run))
                yield (*terms[:start], word, *terms[end:])


def _without_article(terms: Terms) -> Iterator[Terms]:
    for i, term in enumerate(terms[:-1]):
        if term.word in _ARTICLES:
            yield (*terms[:i], *terms[i + 1 :])


def _turned(terms: Terms) -> Iterator[Terms]:
    if [term.kind for term in terms] == ["number", "word"]:
        yield terms[::-1]
