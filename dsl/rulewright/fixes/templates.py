"""Fills in `${...}` in a pattern's templates. Expressions are read here, never run as Python."""

from __future__ import annotations

import ast
import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any

from rulewright.analysis.english.prose import title_of, words
from rulewright.fixes.phrasebook import Pattern
from rulewright.fixes.vocabulary import Dice, Named, Vocabulary
from rulewright.runtime.values import Thing

_HOLE = re.compile(r"\$\{([^{}]*)\}")
_MOST = 20_000
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "min": min,
    "max": max,
    "pool": Dice,
    "words": lambda name: words(str(name)),
    "title": lambda name: title_of(str(name)),
    "upper": lambda name: str(name).upper(),
    "kind": lambda entry: entry.key.partition(" ")[0] if isinstance(entry, Named) else "",
    "given": lambda value: value is not None,
    "count": len,
    "first": lambda items: items[0] if items else None,
    "join": lambda joint, *parts: joint.join(str(part) for part in parts if part),
    "all": lambda *parts: " ".join(map(str, parts)) if all(parts) else "",
    "repeat": lambda item, times: ", ".join([str(item)] * min(times, 1000)),
}


class Filler:
    """Raises `ValueError` or `TypeError` for a template that makes no sense."""

    def __init__(self, vocabulary: Vocabulary, pattern: Pattern, bound: Mapping[str, Any]) -> None:
        self.vocabulary, self.book, self.bound = vocabulary, vocabulary.book, bound
        self.let = self.book.let | pattern.keys.get("let", {})
        self.read: set[str] = set()
        """The slots that have been looked at."""
        self._steps = 0

    def text(self, template: str) -> str:
        """A value of several lines is indented like its hole, and a line left blank is dropped."""
        lines = []
        for line in template.strip("\n").split("\n"):
            indent = "\n" + " " * (len(line) - len(line.lstrip()))
            filled = _HOLE.sub(lambda hole: _shown(self.evaluate(hole[1])), line)
            lines += [filled.replace("\n", indent).rstrip()] if filled.strip() or not line else []
        if sum(map(len, lines)) > _MOST:
            raise ValueError("it is too long")
        return "\n".join(lines)

    def value(self, template: Any) -> Any:
        """A template that is one hole keeps the type of its value."""
        if not isinstance(template, str):
            return template
        whole = _HOLE.fullmatch(template)
        return self.evaluate(whole[1]) if whole else self.text(template)

    def evaluate(self, expression: str) -> Any:
        try:
            return self._node(ast.parse(expression.strip(), mode="eval").body)
        except (SyntaxError, MemoryError):
            raise ValueError(f"`{expression}` cannot be read") from None

    def _node(self, node: ast.expr) -> Any:
        self._steps += 1
        if self._steps > _MOST:
            raise ValueError("it takes too many steps")
        match node:
            case ast.Constant(value):
                return value
            case ast.Name(name):
                return self._name(name)
            case ast.Attribute(owner, name):
                return self._field(self._node(owner), name)
            case ast.IfExp(test, yes, no):
                return self._node(yes if self._node(test) else no)
            case ast.UnaryOp(ast.Not(), operand):
                return not self._node(operand)
            case ast.BoolOp(op, [*leading, last]):
                for each in leading:
                    if bool(found := self._node(each)) == isinstance(op, ast.Or):
                        return found
                return self._node(last)
            case ast.BinOp(left, op, right) if type(op) in _OPERATORS:
                return _OPERATORS[type(op)](self._number(left), self._number(right))
            case ast.Compare(left, [test], [right]) if type(test) in _OPERATORS:
                a, b = (self._node(side) for side in (left, right))
                a, b = (str(x) if isinstance(x, Named | Pattern) else x for x in (a, b))
                return _OPERATORS[type(test)](a, b)
            case ast.Call(ast.Name("field"), [owner, which], []):
                return self._field(self._node(owner), str(self._node(which)))
            case ast.Call(ast.Name(name), arguments, []) if name in _FUNCTIONS:
                return _short(_FUNCTIONS[name](*map(self._node, arguments)))
        raise ValueError(f"`{ast.unparse(node)}` is not something that a template can say")

    def _number(self, node: ast.expr) -> int:
        found = self._node(node)
        if not isinstance(found, int) or abs(found) > 10**12:
            raise ValueError(f"`{ast.unparse(node)}` is not a number of a usual size")
        return found

    def _name(self, name: str) -> Any:
        self.read.add(name)
        if name in self.bound:
            return self.bound[name]
        if name in self.let:
            return self.value(self.let[name])
        if name not in self.book.slots:
            raise ValueError(f"`{name}` is neither a slot nor a `let`")
        choices = self.book.terms.get(self.book.slots[name], {})
        return choices.get(self.book.defaults.get(name, ""))

    def _field(self, owner: Any, name: str) -> Any:
        if isinstance(owner, Pattern):
            return self.value(owner.keys.get(name, ""))
        if isinstance(owner, Named | Thing):
            return self.vocabulary.field(owner, name)
        if isinstance(owner, Dice) and name in asdict(owner):
            return asdict(owner)[name]
        if owner is None:
            return None
        raise ValueError(f"`{owner}` has no `{name}`")


def _short(value: Any) -> Any:
    if isinstance(value, str) and len(value) > _MOST:
        raise ValueError("it is too long")
    return value


def _shown(value: Any) -> str:
    return "" if value is None else str(value)
