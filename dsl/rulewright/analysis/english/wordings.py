"""What a reading needs to know about the wordings that phrases declare."""

from __future__ import annotations

import re
from collections.abc import Sequence

from rulewright.analysis.english.prose import plain, words
from rulewright.compiler.program import Node, Program
from rulewright.compiler.symbols import LIST, STDLIB, Part, Signature, Slot, type_name


def wordings_by_key(program: Program) -> dict[str, list[tuple[Part, ...]]]:
    """Each signature's wordings: the fullest first, and an action's verb before its name."""
    if "english" not in program.shared:
        found: dict[str, list[tuple[Part, ...]]] = {}
        for wordings in program.symbols.wordings.values():
            for parts, signature in wordings:
                found.setdefault(signature.key, []).append(parts)
        for variants in found.values():
            variants.sort(key=lambda parts: (("use", "uses") in parts, -len(parts)))
        program.shared["english"] = found
    known: dict[str, list[tuple[Part, ...]]] = program.shared["english"]
    return known


def telling_word(signature: Signature, parts: tuple[Part, ...]) -> int | None:
    """The word by which a pack's own phrase links to its meaning: its longest."""
    lengths = {i: len(p[0]) for i, p in enumerate(parts) if not isinstance(p, Slot)}
    longest = max(lengths, key=lengths.__getitem__, default=0)
    is_own = signature.layer != STDLIB
    return longest if is_own and lengths.get(longest, 0) > 3 else None


def pronouns(slots: Sequence[Slot]) -> dict[str, str]:
    """`who` reads better as `the creature`, and `a` and `b` as the first and the second."""
    found = {}
    for slot in slots:
        if slot.name in ("who", "what", "a", "b", "n") and " " in slot.type.removeprefix(LIST):
            alike = [other for other in slots if other.type == slot.type]
            nth = {"a": "first ", "b": "second "}.get(slot.name, "") if alike[1:] else ""
            found[slot.name] = f"the {nth}{words(type_name(slot.type))}"
    return found


def denied(prose: str) -> str:
    """Only a sentence with a single verb can be turned round safely."""
    if len(re.findall(r" (?:is|are|can|must|exists|has)\b", plain(prose))) == 1:
        for verb, denial in (
            (" is ", " is not "),
            (" are ", " are not "),
            (" can ", " cannot "),
            (" exists", " does not exist"),
        ):
            if verb in re.sub("\x02[^\x03]*\x03", "", prose):
                return re.sub(f"{verb}(?![^\x02]*\x03)", denial, prose, count=1)
    return f"it is not the case that {prose}"


def is_gm(who: Node) -> bool:
    return (who.op, who.value) in (("call", "phrase gm"), ("const", None))
