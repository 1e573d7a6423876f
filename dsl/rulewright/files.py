"""Reading text as people save it, and writing it so that nothing is ever half there."""

from __future__ import annotations

import codecs
import os
import secrets
from pathlib import Path

from rulewright import limits
from rulewright.diagnostics import InputError


def decode(data: bytes) -> str:
    """UTF-8, UTF-16 or Windows-1252 bytes as text with plain line ends."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = data.decode("utf-16")
    elif data[1:2] == b"\0" or data[:1] == b"\0":
        text = data.decode("utf-16-le" if data[0] else "utf-16-be")
    else:
        try:
            text = data.decode("utf-8-sig")
        except UnicodeDecodeError:
            text = data.decode("cp1252")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path, most: int = limits.FILE_BYTES) -> str:
    """The text of a user's file, or an `InputError` that names the cause."""
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not a file. Name a text file.")
        with path.open("rb") as stream:
            data = stream.read(most + 1)
        if len(data) > most:
            raise InputError(f"{path} is over the limit of {most:,} bytes. Split it up.")
        return decode(data)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not text. Save it as UTF-8.") from error


def write_atomically(path: Path, text: str | bytes) -> None:
    """Replace `path` in one step, so that a crash or a full disk leaves the old content."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{secrets.token_hex(6)}.tmp")
    try:
        with draft.open("xb") as stream:
            stream.write(text.encode() if isinstance(text, str) else text)
        if path.is_file():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def short_path(file: str | Path) -> str:
    """A path for people: relative to the working folder, if it is inside it."""
    return os.path.relpath(file) if Path(file).is_relative_to(Path.cwd()) else str(file)
