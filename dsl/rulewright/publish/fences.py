"""The Markdown dialect of every page, with its two kinds of fenced block: `rules` and `trace`."""

from __future__ import annotations

import re
from html import escape
from typing import Any

from pygments.token import STANDARD_TYPES, Name, Punctuation, Text

from rulewright.syntax.highlight import RulewrightLexer

_STEP = re.compile(r"( *)(.*?)(?:  \[([^\[\]]*)\])?")
_SPOKEN = (
    (r"^\(([^()]*)\) == yes$", r"\1"),
    (r"^\(([^()]*?) is ([^()]*)\) == no$", r"\1 is not \2"),
    (r"\b([^\W\d]\w*)\.(?=[^\W\d])", r"\1's "),
    (" with (is|has) ", r" that \1 "),
    ("_", " "),
    (" -> ", " → "),
    (" == ", " is "),
)
_UNCOLOURED = (Text, Punctuation, Name.Attribute)
_LEXER = RulewrightLexer()


def rules(source: str, *_: Any, **__: Any) -> str:
    """Only coloured tokens get an element: a large pack has a great many plain ones."""
    out = []
    for token, value in _LEXER.get_tokens(source):
        bare = token is Name or any(token[: len(plain)] == plain for plain in _UNCOLOURED)
        style, shown = "" if bare else STANDARD_TYPES.get(token), escape(value, False)
        out.append(f'<span class="{style}">{shown}</span>' if style else shown)
    listing = f"<pre><code>{''.join(out).rstrip()}</code></pre>"
    return f'<div class="highlight" data-search-exclude>{listing}</div>'


def trace(source: str, *_: Any, **__: Any) -> str:
    """A trace as a play-by-play: each step, what came of it, and the rule behind that."""
    out = []
    for line in source.split("\n"):
        found = _STEP.fullmatch(line)
        indent, said, rule = found.groups("") if found else ("", line, "")
        first, _space, rest = said.partition(" ")
        style = "result" if indent else first if first in ("given", "dice", "expect") else "step"
        said = rest if style == "expect" else said
        for written, spoken in _SPOKEN:
            said = re.sub(written, spoken, said)
        origin = f" <small>{escape(rule.replace('_', ' '))}</small>" if rule else ""
        depth = f' style="--depth:{len(indent) // 2}"' if indent else ""
        out.append(f'<div class="rw-{style}"{depth}>{escape(said)}{origin}</div>')
    return f'<div class="rw-trace" data-search-exclude>{"".join(out)}</div>'


def extensions() -> dict[str, dict[str, Any]]:
    fences = [
        {"name": "rules", "class": "rules", "format": rules},
        {"name": "trace", "class": "trace", "format": trace},
    ]
    return {
        "admonition": {},
        "attr_list": {},
        "tables": {},
        "pymdownx.details": {},
        "pymdownx.highlight": {},
        "pymdownx.superfences": {"custom_fences": fences},
    }
