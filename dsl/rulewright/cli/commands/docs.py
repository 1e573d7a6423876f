"""`rulewright docs`"""

from __future__ import annotations

import sys
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

import click

from rulewright.cli import output
from rulewright.diagnostics import CompileError, InputError
from rulewright.files import short_path
from rulewright.packs.loader import load, with_bases
from rulewright.packs.manifest import BUNDLE, Pack, bundled_names, find_pack

_NEEDED = ("mkdocs", "material", "watchfiles")


@click.command("docs")
@click.argument("pack", default=".")
@click.option("--out", type=Path, default="site", show_default=True, help="The site's folder.")
@click.option("--strict", is_flag=True, help="Fail on a broken link, scenario or probe.")
@click.option("--no-roadmap", is_flag=True, help="Leave out the roadmap, which is slow to prove.")
@click.option("--serve", is_flag=True, help="Serve the site here, and rebuild it on each change.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="For --serve."
)
@click.option("--manual", is_flag=True, help="PACK is a folder of Markdown: build the manual.")
@output.format_option()
def command(
    pack: str,
    out: Path,
    strict: bool,
    no_roadmap: bool,
    serve: bool,
    port: int,
    manual: bool,
    format_: str,
) -> None:
    """Build a pack's rulebook, as a site that also works offline."""
    if not all(map(find_spec, _NEEDED)):
        raise InputError("`docs` needs its extra. Run `pip install 'rulewright[docs]'`.")

    def build() -> bool:
        return _build(pack, out, strict, not no_roadmap, manual, format_)

    if not serve:
        sys.exit(0 if build() else 1)
    folders = [Path(pack), BUNDLE / "stdlib"] if manual else _folders(find_pack(pack))
    _serve(out, port, folders, build)


def _build(source: str, out: Path, strict: bool, roadmap: bool, manual: bool, format_: str) -> bool:
    """False if `--strict` held the site back."""
    from rulewright.publish import folder, site
    from rulewright.publish.manual import manual as manual_of
    from rulewright.publish.rulebook import rulebook
    from rulewright.testing.parallel import spread
    from rulewright.workers import cores

    folder.owned(out)
    if manual:
        # Markdown is converted on one core, so the books are built side by side.
        packs = [load(BUNDLE / "packs" / name).sound() for name in bundled_names()]
        books = spread(
            lambda each: rulebook(each, roadmap), packs, "books", output.progress, cores()
        )
        built = manual_of(Path(source), zip(bundled_names(), books, strict=True))
    else:
        built = rulebook(load(source), roadmap, output.progress)
    warnings = built.warnings + site.broken_links(built.files)
    for warning in warnings:
        click.echo(f"{'error' if strict else 'warning'}: {warning}", err=True)
    if written := not (strict and warnings):
        folder.write(out, built.files)
    pages = sum(name.endswith(".html") for name in built.files)
    front = short_path(out.absolute() / "index.html")
    if format_ == "json":
        output.print_json(
            {"written": written, "out": str(out), "pages": pages, "warnings": warnings}
        )
    elif written:
        click.echo(f"wrote {output.plural(pages, 'page')}: open {front}")
    else:
        click.echo(f"{output.plural(len(warnings), 'problem')}, so nothing was written")
    return written


def _folders(pack: Pack) -> list[Path]:
    return [path for each in with_bases(pack) for path in (each.root, each.proof)]


def _serve(out: Path, port: int, folders: list[Path], build: Callable[[], bool]) -> None:
    from rulewright.publish.serving import Preview

    def rebuild() -> bool:
        """A mistake leaves the last good site up."""
        try:
            return build()
        except CompileError as error:
            output.report_diagnostics(error.diagnostics, "text")
        except InputError as error:
            click.echo(f"error: {error}", err=True)
        return False

    with Preview(out, port) as preview:
        if not build():
            sys.exit(1)
        preview.watch(folders, rebuild, lambda: click.echo(f"serving {preview.url} (Ctrl-C stops)"))
