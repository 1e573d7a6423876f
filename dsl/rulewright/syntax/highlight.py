"""A Pygments lexer. Libraries define most wording, so it colours only the language's own words."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, ClassVar

from pygments import lexer, token
from pygments.lexer import RegexLexer, include, words

from rulewright.syntax.notation import DICE_TOKEN

bygroups: Callable[..., Any] = lexer.bygroups

VERBS = ("extend", "amend", "replace", "remove")
STATEMENTS = (
    *("on", "let", "repeat", "return", "stop", "cancel", "refuse", "requires", "try", "note"),
    *("observe", "change", "before", "after", "waive", "stages", "stage", "quiet", "action"),
    *("given", "dice", "answer", "expect", "rows", "remove"),
)
"""Keywords only where they begin a line."""
KEYWORDS = (
    *("if", "else", "for", "when", "where", "during", "new", "raise", "perform", "ask", "any"),
    *("each", "every", "ongoing", "happened", "never", "refusal", "modified"),
)
OPERATORS = ("and", "or", "not", "is", "has", "in", "as", "exists")
CONSTANTS = ("yes", "no", "nothing", "self", "bearer", "game")
TYPES = ("number", "truth", "text", "dice", "list")
DICE = rf"\b{DICE_TOKEN}"

_VERB = rf"^((?:{'|'.join(VERBS)})[ \t]+)?"


class RulewrightLexer(RegexLexer):
    """Rulewright `.rules` files."""

    name = "Rulewright"
    aliases = ("rules", "rulewright")
    filenames = ("*.rules",)
    mimetypes = ("text/x-rulewright",)

    tokens: ClassVar[dict[str, list[Any]]] = {
        "root": [
            (r"##.*", token.String.Doc),
            (r"#.*", token.Comment.Single),
            (
                r"\b(cites|covers|duplicates|^requirement)([ \t]+)([^\s#:][^\n#:]*)",
                bygroups(token.Keyword, token.Whitespace, token.Name.Label),
            ),
            (_VERB + r"(phrase|trigger|scenario|probe|supersede|use)\b", token.Keyword.Declaration),
            (
                _VERB + r"(\w+)([ \t]+)([^\W\d]\w*)",
                bygroups(
                    token.Keyword.Declaration,
                    token.Keyword.Declaration,
                    token.Whitespace,
                    token.Name.Function,
                ),
            ),
            (
                rf"^([ \t]*)({'|'.join(STATEMENTS)})\b(?![:.])",
                bygroups(token.Whitespace, token.Keyword),
            ),
            (r'["“]', token.String, "text"),
            include("terms"),
        ],
        "terms": [
            (r"\n|[^\S\n]+", token.Whitespace),
            (DICE, token.Number.Other),
            (r"\d+", token.Number.Integer),
            (r"(\.)([^\W\d]\w*)", bygroups(token.Punctuation, token.Name.Attribute)),
            (words(KEYWORDS, suffix=r"\b"), token.Keyword),
            (words(OPERATORS, suffix=r"\b"), token.Operator.Word),
            (words(CONSTANTS, suffix=r"\b"), token.Keyword.Constant),
            (r"(?:(?<=: )|(?<=-> ))(?:" + "|".join(TYPES) + r")\b", token.Keyword.Type),
            (r"\w+|['’]s\b", token.Name),
            (r"->|[-+=!<>]=|[-+*/%<>=]", token.Operator),
            (r"[][(),:.]", token.Punctuation),
            (r".", token.Text),
        ],
        "text": [
            (r"\\.", token.String.Escape),
            (r'\{[^{}\n"]*\}', token.String.Interpol),
            (r'["”]', token.String, "#pop"),
            (r"\n", token.Whitespace, "#pop"),
            (r'[^"”\\{\n]+|.', token.String),
        ],
    }
