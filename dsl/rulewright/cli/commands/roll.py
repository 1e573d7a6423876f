"""`rulewright roll`"""

from __future__ import annotations

import click

from rulewright.cli import output
from rulewright.diagnostics import InputError
from rulewright.runtime import dice
from rulewright.runtime.chance import Seeded
from rulewright.runtime.values import RuleError
from rulewright.syntax.notation import NotationError


@click.command("roll", context_settings={"ignore_unknown_options": True})
@click.argument("expression", nargs=-1, required=True)
@click.option("--seed", type=int, help="The same seed gives the same roll.")
@output.format_option()
def command(expression: tuple[str, ...], seed: int | None, format_: str) -> None:
    """Roll dice, such as 2d20kh1+7."""
    chance, text = Seeded(seed), " ".join(expression)
    faces: list[int] = []

    def die(sides: int) -> int:
        faces.append(chance.die(sides))
        return faces[-1]

    try:
        rolled = dice.parse(text)
        total = rolled.total(die)
    except (NotationError, RuleError) as error:
        raise InputError(f"`{text}` cannot be rolled: {error}") from None
    except ZeroDivisionError:
        raise InputError(f"`{text}` divides by zero. Change the divisor.") from None
    if format_ == "json":
        output.print_json({"total": total, "dice": str(rolled), "faces": faces})
    else:
        click.echo(f"{rolled}: {', '.join(map(str, faces))} = {total}" if faces else total)
