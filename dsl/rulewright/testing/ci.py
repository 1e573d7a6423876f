"""Results in the forms that CI services read: JUnit XML and GitHub annotations."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree import ElementTree

from rulewright.diagnostics import Diagnostic, Place
from rulewright.files import short_path
from rulewright.testing.report import describe_failure
from rulewright.testing.suite import Result

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def junit(suites: Sequence[tuple[str, Sequence[Result]]]) -> str:
    """A test suite for each named run. A superseded scenario counts as skipped."""
    everything = [result for _, results in suites for result in results]
    root = ElementTree.Element("testsuites", _totals(everything))
    for name, results in suites:
        suite = ElementTree.SubElement(root, "testsuite", {"name": name} | _totals(results))
        suite.extend([_case(name, result) for result in results])
    ElementTree.indent(root)
    text = _NOT_IN_XML.sub("?", ElementTree.tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n'


def _totals(results: Sequence[Result]) -> dict[str, str]:
    statuses = [result.status for result in results]
    return {
        "tests": str(len(statuses)),
        "failures": str(statuses.count("failed")),
        "errors": "0",
        "skipped": str(statuses.count("superseded")),
    }


def _case(suite: str, result: Result) -> ElementTree.Element:
    scenario = result.outcome.scenario
    group = [suite, *([scenario.pack] if result.inherited else []), Path(scenario.file).stem]
    case = ElementTree.Element(
        "testcase",
        name=scenario.name,
        classname=".".join(group),
        file=short_path(scenario.file),
        line=str(scenario.line),
    )
    if result.status == "superseded":
        ElementTree.SubElement(case, "skipped", message="superseded")
    elif result.status == "failed":
        first = result.outcome.failures[0]
        failure = ElementTree.SubElement(case, "failure", type=first.kind, message=first.message)
        failure.text = describe_failure(result.outcome)
    return case


def _annotation(place: Place, title: str, message: str, severity: str = "error") -> str:
    """A workflow command that pins a message to a line of a pull request."""
    file, title = (
        _escaped(text).replace(":", "%3A").replace(",", "%2C")
        for text in (short_path(place.file), title)
    )
    return f"::{severity} file={file},line={place.line},title={title}::{_escaped(message)}"


def annotate_diagnostic(found: Diagnostic) -> str:
    message = f"{found.message} {found.help}".strip()
    return _annotation(found.place, found.code, message, found.severity)


def annotate(result: Result) -> Iterator[str]:
    scenario = result.outcome.scenario
    for failure in result.outcome.failures if result.status == "failed" else ():
        values = f"\nexpected: {failure.expected}\nactual: {failure.actual}"
        message = failure.message + (values if failure.expected else "")
        yield _annotation(Place(scenario.file, failure.line), scenario.name, message)


def _escaped(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
