"""The order of rules within a stage: `before` and `after`, then base before overlay, then name."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Mapping

from rulewright.compiler.program import Definition
from rulewright.compiler.symbols import Symbols
from rulewright.diagnostics import Mistake


def ranks(
    definitions: Mapping[str, Definition], symbols: Symbols, reverse_ties: bool = False
) -> dict[str, int]:
    """Each definition's place. A replacement has its target's key, and so its target's place."""
    keys = [k for k, d in definitions.items() if k in symbols.shapes or d.original.kind == "rule"]
    keys += [k for k in definitions if k in symbols.signatures and k not in symbols.shapes]
    keys.sort(key=lambda key: (definitions[key].original.name, key), reverse=reverse_ties)
    keys.sort(key=lambda key: symbols.layers[definitions[key].original.layer].rank)
    priority = {key: i for i, key in enumerate(keys)}
    followers: dict[str, list[str]] = defaultdict(list)
    waiting = dict.fromkeys(keys, 0)
    pulls = []
    for key in keys:
        for declaration in definitions[key].declarations:
            pairs = [(key, other) for other in declaration.before if other in waiting]
            pulls += pairs
            for first, second in pairs + [(o, key) for o in declaration.after if o in waiting]:
                followers[first].append(second)
                waiting[second] += 1
    # A rule that asks to come earlier moves up. It does not hold the other one back.
    while late := [(a, b) for a, b in pulls if priority[b] < priority[a]]:
        for first, second in late:
            priority[first] = min(priority[first], priority[second])
    tie = {key: i for i, key in enumerate(keys)}
    ready = [(priority[key], tie[key], key) for key in keys if not waiting[key]]
    heapq.heapify(ready)
    found: dict[str, int] = {}
    while ready:
        key = heapq.heappop(ready)[2]
        found[key] = len(found)
        for follower in followers[key]:
            waiting[follower] -= 1
            if not waiting[follower]:
                heapq.heappush(ready, (priority[follower], tie[follower], follower))
    if stuck := [definitions[key].declarations[-1] for key in keys if key not in found]:
        raise Mistake(
            "cycle",
            "These rules each ask to come before another of them: "
            + ", ".join(d.name for d in stuck)
            + ".",
            stuck[0].place,
            "Remove one `before` or `after`.",
            *((f"`{d.name}` is here", d.place) for d in stuck[1:]),
        )
    return found
