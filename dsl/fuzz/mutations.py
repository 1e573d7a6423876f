"""Changes that keep most of an input's structure, so that it gets past the first checks."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from copy import deepcopy
from random import Random
from typing import Any

NUMBERS = (0, 1, -1, 2, 3, 7, 20, 100, 999, 10_000, 10**6, 10**9, 10**18 - 1, 10**18, 10**30)
_CHARACTERS = "\"'\\{}[]():,.#%-+*/_ \t\n\r\f\x00\x1c\x85\xa0\u2028\u0301\ufeff␤“”−×²½٣İßé𝐀🎲"
_PIECE = re.compile(r"[^\W\d]+|\d+|\s+|.", re.S)
_ODD: tuple[Any, ...] = (
    None,
    True,
    False,
    "",
    "x",
    "\ud800",
    [],
    {},
    [[]],
    [{}],
    [None],
    0.5,
    1e999,
)


def pieces(text: str) -> list[str]:
    return _PIECE.findall(text)


def reworded(text: str, words: Sequence[str], random: Random) -> str:
    """A run of pieces dropped, repeated, or replaced by others of the text or of `words`."""
    found = pieces(text) or [""]
    at, other = random.randrange(len(found)), random.randrange(len(found))
    run = slice(at, at + random.choice((0, 1, 1, 1, 2, 2, 4, 8)))
    if found[at].isdecimal() and random.random() < 0.6:
        found[at] = str(random.choice(NUMBERS))
    elif found[at].isalpha() and random.random() < 0.5:
        found[at] = random.choice([piece for piece in found if piece.isalpha()])
    else:
        found[run] = random.choice(
            (
                [],
                found[run] * random.choice((2, 2, 3, 20, 300)),
                found[other : other + random.randint(1, 9)],
                [random.choice(words)],
                [" ", random.choice(words), " "],
                [random.choice(_CHARACTERS)],
            )
        )
    return "".join(found)


def places(data: Any) -> Iterator[tuple[Any, Any]]:
    """Each list or object at any depth, with each of its keys."""
    if isinstance(data, dict | list):
        for key in list(data) if isinstance(data, dict) else range(len(data)):
            yield data, key
            yield from places(data[key])


class JsonMutator:
    """Changes one value or key, often to one that the samples have under the same key."""

    def __init__(self, samples: list[Any], words: Sequence[str] = ()) -> None:
        self.samples = samples
        self.known = [(key, holder[key]) for holder, key in places(samples)]
        texts = [part for pair in self.known for part in pair if isinstance(part, str)]
        self.words = [*words, *texts]

    def __call__(self, data: bytes, random: Random) -> bytes:
        try:
            root = [json.loads(data)]
            found = list(places(root))
        except (ValueError, RecursionError):
            return json.dumps(random.choice(self.samples)).encode()
        holder, key = random.choice(found)
        draw = random.random()
        if draw < 0.1 and holder is not root:
            del holder[key]
        elif draw < 0.2 and isinstance(holder, list):
            holder.insert(key, deepcopy(random.choice(holder)))
        elif draw < 0.2:
            name, value = random.choice(self.known)
            holder[str(name)] = value
        elif draw < 0.25 and isinstance(holder, dict):
            holder[reworded(key, self.words, random)] = holder.pop(key)
        else:
            holder[key] = self.changed(key, holder[key], random)
        return json.dumps(root[0]).encode()

    def changed(self, key: Any, value: Any, random: Random) -> Any:
        draw = random.random()
        if draw < 0.5 and isinstance(value, str):
            return reworded(value, self.words, random)
        if draw < 0.5 and type(value) is int:
            return random.choice((value + 1, value - 1, -value, random.choice(NUMBERS)))
        if draw < 0.75:
            alike = [v for k, v in self.known if k == key and type(v) is type(value)]
            return random.choice(alike or self.words)
        return random.choice((*_ODD, [value], {"name": value}, random.choice(self.known)[1]))
