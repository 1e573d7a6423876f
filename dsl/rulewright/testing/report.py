"""A failed scenario in words: what was expected, what happened, and the trace that led there."""

from __future__ import annotations

import textwrap

from rulewright.files import short_path
from rulewright.runtime.trace import as_text
from rulewright.testing.runner import Outcome


def describe_failure(outcome: Outcome, trace: bool = True) -> str:
    file = short_path(outcome.scenario.file)
    lines = []
    for failure in outcome.failures:
        lines.append(f"{file}:{failure.line}: {failure.message}")
        if failure.expected:
            lines += [f"    expected: {failure.expected}", f"    actual:   {failure.actual}"]
    if outcome.improvised:
        lines.append(f"run leniently: {'; '.join(outcome.improvised)}")
    only_snapshot = all(f.kind == "snapshot" and "differs" in f.message for f in outcome.failures)
    if trace and outcome.trace and not only_snapshot:
        lines += ["trace:", textwrap.indent(as_text(outcome.trace), "    ")]
    return "\n".join(lines)
