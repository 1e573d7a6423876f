"""Shell completion of pack names, for every command that takes a pack."""

from __future__ import annotations

import glob
from pathlib import Path

import click
from click.shell_completion import CompletionItem

_PACKS = {"pack", "packs", "base", "other", "against", "extends", "targets", "target", "file"}


def offer_packs(command: click.Command) -> click.Command:
    for parameter in command.params:
        if parameter.name in _PACKS and parameter.type is click.STRING:
            parameter.type = _Source(parameter.name in ("targets", "target", "file"))
    return command


class _Source(click.types.StringParamType):
    """A bundled pack or a folder, and perhaps a rule file."""

    def __init__(self, files: bool) -> None:
        self.files = files

    def shell_complete(
        self, ctx: click.Context, param: click.Parameter, incomplete: str
    ) -> list[CompletionItem]:
        from rulewright.packs.manifest import bundled_names

        names = [name for name in bundled_names() if name.startswith(incomplete)]
        for found in sorted(glob.glob(glob.escape(incomplete) + "*")):  # noqa: PTH207
            if Path(found).is_dir() or (self.files and found.endswith(".rules")):
                names.append(found)
        return [CompletionItem(name) for name in dict.fromkeys(names)]
