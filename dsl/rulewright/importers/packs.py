"""Imports a file of creatures as a new pack. Nothing is written unless all of it compiles."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from rulewright import limits
from rulewright.diagnostics import InputError
from rulewright.files import short_path
from rulewright.importers import fifth_formats, foundry, stat_blocks
from rulewright.importers.drafts import Draft, Vocabulary
from rulewright.importers.records import BadRecord, Record, read_records, text
from rulewright.packs.loader import load
from rulewright.packs.manifest import MANIFEST, Pack
from rulewright.testing.scaffold import pack_name, require_room, requirement, write_pack

Reader = Callable[[Record, Vocabulary], Draft]
FORMATS: dict[str, tuple[str, Reader]] = {
    "5e-srd": (
        stat_blocks.BASE,
        lambda r, words: stat_blocks.draft(fifth_formats.read_srd(r), words),
    ),
    "open5e": (
        stat_blocks.BASE,
        lambda r, words: stat_blocks.draft(fifth_formats.read_open5e(r), words),
    ),
    "foundry-pf2e": (foundry.BASE, foundry.draft),
}
"""Each format's base pack, and what reads one record of it."""


@dataclass(frozen=True)
class Imported:
    pack: Pack
    creatures: list[Draft]


def read_creatures(format_: str, file: Path, words: Vocabulary) -> list[Draft]:
    drafts = []
    for position, record in enumerate(read_records(file), 1):
        try:
            drafts.append(FORMATS[format_][1](record, words))
        except BadRecord as problem:
            which = f"record {position}" + f" ({text(record.get('name'))})" * ("name" in record)
            raise InputError(
                f"{short_path(file)}: {which} cannot be read as {format_}: {problem}."
            ) from None
    return drafts


def _files(drafts: list[Draft], file: Path) -> dict[str, str]:
    """A file for each topic, and numbered ones after it where that would be over the limit."""
    sources: dict[str, list[str]] = defaultdict(list)
    sizes, extra = Counter[str](), Counter[str]()
    for draft in drafts:
        source, topic = draft.source() + "\n", draft.topic
        size = len(source.encode()) + 1
        if size > limits.FILE_BYTES:
            raise InputError(
                f"{short_path(file)}: {draft.title:.80} would be over the limit of "
                f"{limits.FILE_BYTES:,} bytes for a rule file. Shorten its descriptions."
            )
        if sizes[topic] + size > limits.FILE_BYTES:
            sizes[topic], extra[topic] = 0, extra[topic] + 1
        sizes[topic] += size
        sources[f"{topic}_{extra[topic] + 1}" if extra[topic] else topic].append(source)
    return {f"{name}.rules": "\n".join(parts) for name, parts in sources.items()}


def import_creatures(format_: str, file: Path, folder: Path) -> Imported:
    root = folder.resolve()
    require_room(root, [root / MANIFEST])
    base = load(FORMATS[format_][0], scenarios=False).sound()
    drafts = read_creatures(format_, file, Vocabulary(base.program))
    texts = {root / name: source for name, source in _files(drafts, file).items()}
    require_room(root, list(texts))
    name = pack_name(root, base.program.packs)
    pack = Pack(name, "0.1.0", name, "", root, (requirement(base.pack, root),))
    for error in load(pack, scenarios=False, unsaved=texts).errors[:1]:
        line = texts.get(Path(error.place.file), "\n" * error.place.line).split("\n")[
            error.place.line - 1
        ]
        raise InputError(
            f"{short_path(file)} gives a broken rule, `{line.strip()}`: {error.message}"
        )
    write_pack(pack, texts)
    return Imported(pack, drafts)
