"""`rulewright show`"""

from __future__ import annotations

import re
import shutil
from dataclasses import asdict
from typing import Any

import click

from rulewright import api
from rulewright.api.ruleset import Ruleset, lines_of
from rulewright.cli import listing, output
from rulewright.compiler.program import PROOFS, Declaration
from rulewright.diagnostics import CompileError, InputError, did_you_mean
from rulewright.packs.status import status

_MOST_MENTIONS = 12


@click.command("show")
@click.argument("pack")
@click.argument("name", nargs=-1)
@click.option("--kind", help="Only declarations of this kind, such as `event` or `trigger`.")
@click.option("--why", metavar="VALUE", help="Explain a value on the entry, such as a field.")
@output.format_option()
def command(
    pack: str, name: tuple[str, ...], kind: str | None, why: str | None, format_: str
) -> None:
    """List a pack's rules, or read one with what overrides it.

    A NAME that names nothing finds the phrases and descriptions that have that word.
    """
    if why and not name:
        raise click.UsageError("`--why` needs the name of an entry.")
    rules = api.load(pack)
    loaded = lines_of(rules).loaded
    found = _select(rules, " ".join(name), kind)
    describe = listing.details if name else listing.summary
    data: dict[str, Any] = {
        "name": rules.name,
        "version": rules.version,
        "status": status(loaded),
        "declarations": [describe(loaded.program, declaration) for declaration in found],
    }
    sheet, explanation = _examine(rules, found, why) if name else (None, None)
    width = min(shutil.get_terminal_size().columns, 100)
    if format_ == "json":
        data |= {"sheet": sheet} if sheet else {}
        output.print_json(data | ({"why": asdict(explanation)} if explanation else {}))
    elif explanation:
        click.echo(explanation)
    elif name:
        parts = [listing.details_text(row) for row in data["declarations"]]
        click.echo("\n".join(parts + ([listing.sheet_text(sheet, width)] if sheet else [])))
    else:
        click.secho(f"{rules.name} {rules.version}, {data['status']}", bold=True)
        click.echo(listing.index_text(data["declarations"], width))


def _select(rules: Ruleset, name: str, kind: str | None) -> list[Declaration]:
    """By exact name; failing that, the phrases and triggers that have those words."""
    found = [d for d in lines_of(rules).program.declarations if d.kind not in PROOFS]
    kinds = sorted({d.kind for d in found})
    if kind and kind not in kinds:
        hint = did_you_mean(kind, kinds, f"It has: {', '.join(kinds)}.")
        raise InputError(f"{rules.name} declares no `{kind}`. {hint}")
    found = [d for d in found if kind in (None, d.kind)]
    if not name:
        return found
    spellings = (name, name.lower().replace(" ", "_"))
    named = [d for d in found if d.name in spellings or d.key == name]
    named = named or [d for d in found if f" {name} " in f" {d.name.replace('/', ' ')} "]
    if not named:
        otherwise = f"`--kind {name}` lists those." if name in kinds else "Leave it out for a list."
        hint = did_you_mean(name, (d.name for d in found), otherwise)
        if name not in kinds and (mentions := _mentioning(found, name)):
            hint = f"These mention it: {', '.join(mentions[:_MOST_MENTIONS])}."
        raise InputError(f"{rules.name} has nothing called `{name}`. {hint}")
    return named


def _mentioning(found: list[Declaration], words: str) -> list[str]:
    """Names that have all the words, then those that have them between name and description."""
    wanted = set(words.lower().split())

    def has(text: str) -> bool:
        return wanted <= set(re.findall(r"[^\W_]+", text.lower()))

    named = [d for d in found if d.name.isidentifier() and has(f"{d.name} {d.doc}")]
    named.sort(key=lambda d: (not has(d.name), d.kind != "rule"))
    return list(dict.fromkeys(f"`{d.name}`" for d in named))


def _examine(rules: Ruleset, found: list[Declaration], why: str | None) -> tuple[Any, Any]:
    """A creature's sheet and the explanation that was asked for, from a copy brought into play."""
    engine = lines_of(rules).engine
    symbols = engine.symbols
    shapes = (symbols.shapes[d.key] for d in found if d.key in symbols.shapes)
    entries = [s for s in shapes if s.sort == "entry" and not engine.removed(s.key)]
    creatures = [shape for shape in entries if symbols.is_a(shape.key, "kind creature")]
    if why and not entries:
        raise InputError(f"`{found[0].name}` is not an entry, so it has no values to explain.")
    if not (why or creatures):
        return None, None
    game, name = api.Game(rules, 0, defaults=True), (creatures or entries)[0].name
    try:
        game.create(name, name)
        return game.sheet(name) if creatures else None, game.why(why, of=name) if why else None
    except CompileError as error:
        first = error.diagnostics[0]
        raise InputError(f"{first.message} {first.help}") from None
    except (api.Refusal, api.RuleError) as error:
        if why:
            raise InputError(f"`{why}` cannot be worked out: {error}.") from None
        click.echo(f"`{name}` has no sheet: {error}.", err=True)
        return None, None
