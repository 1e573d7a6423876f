"""`rulewright requirements`"""

from __future__ import annotations

import sys
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import click

from rulewright.cli import output
from rulewright.cli.commands.mutate import difference
from rulewright.diagnostics import InputError, did_you_mean
from rulewright.files import short_path
from rulewright.packs.ledger import rows_of
from rulewright.packs.loader import Loaded, load
from rulewright.testing import ledger_baseline
from rulewright.testing.ledger import PROVEN, STATUSES, Requirement, requirements

_LEVELS = ("pack", "book", "chapter", "section", "feature")
_COLOURS = dict.fromkeys(PROVEN, "green") | {"failing": "red", "unproven": "yellow"}


@click.command("requirements")
@click.argument("pack", default=".")
@click.argument("prefixes", nargs=-1, metavar="[ID or PREFIX]...")
@click.option("--status", multiple=True, type=click.Choice(STATUSES), help="List only these.")
@click.option("--by", type=click.Choice(_LEVELS), help="Give totals at this level.")
@click.option("--gate", is_flag=True, help="Fail on what is failing, unproven or no longer proven.")
@click.option("--update-baseline", is_flag=True, help="Record what is proven now, for the gate.")
@output.format_option()
def command(
    pack: str,
    prefixes: tuple[str, ...],
    status: tuple[str, ...],
    by: str | None,
    gate: bool,
    update_baseline: bool,
    format_: str,
) -> None:
    """Compute the status of each requirement in the ledger. One id is shown in full."""
    loaded = load(pack).sound()
    exact, starts = _scope(loaded, prefixes)

    def in_scope(id_: str) -> bool:
        return not prefixes or id_ in exact or id_.startswith(starts)

    found = requirements(loaded, lambda row: in_scope(row.id), output.progress)
    if update_baseline:
        path = ledger_baseline.update(loaded.pack, found, in_scope)
        click.echo(f"wrote {short_path(path)}", err=True)
    breaches = dict(ledger_baseline.breaches(loaded.pack, found, in_scope)) if gate else {}
    shown = [each for each in found if not status or each.status in status]
    groups = _roll_up(shown, by or ("pack" if prefixes or gate else "chapter"))
    if format_ == "json":
        output.print_json(_as_json(shown, groups) | ({"gate": breaches} if gate else {}))
    elif len(found) == len(shown) == 1 and prefixes and not gate:
        _show(shown[0])
    else:
        everything = bool(status or (prefixes and not by and not gate))
        for each in shown:
            if everything or (each.status in ("failing", "unproven") and not gate):
                click.echo(f"{_status(each.status)} {each.id}  {each.reason}".rstrip())
        for id_, why in breaches.items():
            click.echo(f"{click.style('GATE', fg='red', bold=True)} {id_}: {why}")
        _table(groups)
    sys.exit(1 if breaches else 0)


def _scope(loaded: Loaded, prefixes: Sequence[str]) -> tuple[set[str], tuple[str, ...]]:
    """A whole id means that row alone, so `a.1` leaves out `a.10`. `a.1*` is a prefix."""
    ids = {row.id for row in rows_of(loaded.packs)}
    starts = tuple(prefix.rstrip("*") for prefix in prefixes if prefix not in ids)
    for start in starts:
        if not any(id_.startswith(start) for id_ in ids):
            hint = did_you_mean(start, ids, "Leave it out to see the whole ledger.")
            raise InputError(f"no id in the ledger begins with `{start}`. {hint}")
    return ids.intersection(prefixes), starts


def _roll_up(found: Sequence[Requirement], level: str) -> dict[str, Counter[str]]:
    levels = _LEVELS[1 : _LEVELS.index(level) + 1] if level not in ("pack", "feature") else [level]
    groups: dict[str, Counter[str]] = defaultdict(Counter)
    for each in found:
        names = (getattr(each.row, name) for name in levels)
        groups[" / ".join(filter(None, names)) or "(none)"][each.status] += 1
    return groups


def _as_json(found: Sequence[Requirement], groups: Mapping[str, Counter[str]]) -> dict[str, Any]:
    totals = Counter(each.status for each in found)
    return {
        "requirements": [each.as_json() for each in found],
        "totals": {status: totals[status] for status in STATUSES},
        "groups": {name: {s: counts[s] for s in STATUSES} for name, counts in groups.items()},
    }


def _status(status: str) -> str:
    return click.style(f"{status:<10}", fg=_COLOURS.get(status))


def _table(groups: Mapping[str, Counter[str]]) -> None:
    if not groups:
        click.echo("No requirements. `rulewright ledger` imports a list of them.")
        return
    rows = list(groups.items())
    rows += [("all", sum(groups.values(), Counter[str]()))] if rows[1:] else []
    width = max(len(name) for name, _ in rows)
    click.echo(" " * width + "".join(f"  {status}" for status in (*STATUSES, "total")))
    for name, counts in rows:
        cells = "".join(f"  {counts[status]:>{len(status)}}" for status in STATUSES)
        click.echo(f"{name:<{width}}{cells}  {counts.total():>5}")


def _show(found: Requirement) -> None:
    row = found.row
    click.echo(f"{row.id}: {_status(found.status)}".rstrip())
    for text in (" / ".join(filter(None, row[1:5])), found.reason):
        if text:
            click.echo(f"  {text}")
    for rule in found.rules:
        click.echo(f"  cited by {rule.key}  {short_path(rule.file)}:{rule.line}")
    for scenario in found.scenarios:
        click.echo(f'  covered by "{scenario.name}"  {short_path(scenario.file)}:{scenario.line}')
    if found.proof and found.proof.change:
        click.echo(f'  "{found.proof.scenario}" fails under this change:')
        click.echo(difference(found.proof.change, "    "))
