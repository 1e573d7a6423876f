"""Reads creature records from JSON, and values from a record."""

from __future__ import annotations

import json
import re
import unicodedata
from pathlib import Path
from typing import Any

from rulewright.diagnostics import InputError
from rulewright.files import encodable, read_text, short_path

Record = dict[str, Any]
_MOST_BYTES = 50_000_000
_PASTED = str.maketrans(dict.fromkeys("‐‑‒–—−", "-") | dict.fromkeys("‘’", "'"))


class BadRecord(Exception):
    """A record lacks something that every creature of its format has."""


def read_records(path: Path) -> list[Record]:
    """One record, a list of them, a page of `results`, or a record on each line."""
    text, decoder = read_text(path, _MOST_BYTES), json.JSONDecoder()
    found: list[Any] = []
    at = 0
    try:
        while start := re.compile(r"\S").search(text, at):
            value, at = decoder.raw_decode(text, start.start())
            value = encodable(value)
            value = value.get("results", value) if isinstance(value, dict) else value
            found += value if isinstance(value, list) else [value]
    except json.JSONDecodeError as error:
        where = f"{short_path(path)}:{error.lineno}"
        raise InputError(f"{where}: this is not JSON ({error.msg}). Export it again.") from None
    except (RecursionError, ValueError):
        raise InputError(f"{short_path(path)} is nested too deep, or has a huge number.") from None
    if not found or not all(isinstance(record, dict) for record in found):
        raise InputError(f"{short_path(path)} holds no creatures. Export one, or a list of them.")
    return found


def dig(value: Any, *path: str) -> Any:
    """The value at a path of keys, or None."""
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def mapping(value: Any) -> Record:
    return value if isinstance(value, dict) else {}


def text(value: Any) -> str:
    """Text with plain punctuation. A reference to something else gives its name."""
    value = value.get("name") if isinstance(value, dict) else value
    return (
        ""
        if value is None or isinstance(value, list | dict)
        else unicodedata.normalize("NFKC", str(value)).translate(_PASTED).strip()
    )


def number(value: Any, what: str = "") -> int:
    """The whole number that a value begins with. Without one it is 0, or an error about `what`."""
    found = re.match(r"([-+]?\d{1,9})(?:\.0*)?(?![\d.,]*\d)", text(value))
    if not found and what:
        raise BadRecord(
            f"its `{what}` is " + ("missing" if value is None else "not a whole number")
        )
    return int(found[1]) if found else 0
