"""Reading text as people save it, and writing it so that nothing is ever half there."""

from __future__ import annotations

import codecs
import json
import os
import re
import secrets
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from rulewright import limits
from rulewright.diagnostics import InputError

DRAFT = ".rulewright-draft-"
"""How the name of a file begins until it is whole."""


def decode(data: bytes) -> str:
    """UTF-8, or UTF-16 with its byte-order mark, as text with plain line ends.

    No other encoding is guessed at: a wrong guess garbles names, and `fmt` would then save them.
    """
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return data.decode("utf-16" if wide else "utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")


def read_bytes(path: Path, most: int = limits.FILE_BYTES) -> bytes:
    """What a user's file holds, or an `InputError` that names the cause. It never waits."""
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path} is not a file. Name a text file.")
        with path.open("rb") as stream:
            data = stream.read(most + 1)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    if len(data) > most:
        raise InputError(f"{path} is over the limit of {most:,} bytes. Split it up.")
    return data


def read_text(path: Path, most: int = limits.FILE_BYTES) -> str:
    try:
        text = decode(read_bytes(path, most))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
    else:
        if "\0" not in text[:2]:  # As in UTF-32, and in UTF-16 without its mark.
            return text
        line = 1
    raise InputError(f"{path}:{line}: this is not UTF-8 text. Save the file as UTF-8.")


def composed(text: str) -> str:
    """With each accent joined to its letter, but in lines so long that it could take hours."""
    lines = text.split("\n") if not text.isascii() else [text]
    most = limits.LINE_CHARACTERS
    return "\n".join(unicodedata.normalize("NFC", s) if len(s) <= most else s for s in lines)


def tidy(words: str) -> str:
    """A name or a title, with its accents composed and nothing that could steer a terminal."""
    return composed(re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", " ", words))


def encodable(data: Any) -> Any:
    """Parsed JSON with `?` for each half of a surrogate pair, which nothing can print or write."""
    return json.loads(json.dumps(data, ensure_ascii=False).encode(errors="replace"))


def write_atomically(path: Path, text: str | bytes, durable: bool = True) -> None:
    """Replace `path` in one step, so that a crash or a full disk leaves the old content."""
    write_together({path: text}, durable)


def write_together(contents: Mapping[Path, str | bytes], durable: bool = True) -> None:
    """Write every file beside its place, and only then move them all in, in the order given.

    A failure leaves no new file or folder. What can be built again need not be `durable`, which
    waits for the disk.
    """
    drafts = {path: path.with_name(DRAFT + secrets.token_hex(6)) for path in contents}
    with ExitStack() as undo:
        for path, content in contents.items():
            with _writing(path):
                if path.is_symlink() or (path.exists() and not path.is_file()):
                    raise InputError(f"{path} is a link, a folder or a device. Name a plain file.")
                if not path.parent.is_dir():
                    undo.enter_context(making(path.parent))
                undo.callback(_remove, drafts[path])
                with drafts[path].open("xb") as stream:
                    stream.write(content.encode() if isinstance(content, str) else content)
                    stream.flush()
                    if durable:
                        os.fsync(stream.fileno())
                if path.exists():
                    drafts[path].chmod(path.stat().st_mode)
        for path, draft in drafts.items():
            with _writing(path):
                if len(drafts) > 1 and not path.exists():
                    undo.callback(_remove, path)
                draft.replace(path)
        undo.pop_all()


@contextmanager
def making(folder: Path) -> Iterator[None]:
    """Make a folder. If what follows fails and leaves it empty, take it away again."""
    missing = [each for each in (folder, *folder.parents) if not os.path.lexists(each)]
    try:
        with _writing(folder):
            folder.mkdir(parents=True, exist_ok=True)
        yield
    except (Exception, KeyboardInterrupt):
        with suppress(OSError):
            for each in missing:
                each.rmdir()
        raise


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from error


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def short_path(file: str | Path) -> str:
    """A path for people: relative to the working folder, if it is inside it."""
    return os.path.relpath(file) if Path(file).is_relative_to(Path.cwd()) else str(file)
