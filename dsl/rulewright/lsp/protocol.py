"""Rulewright's places, diagnostics and declarations in the protocol's terms."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from lsprotocol import types
from pygls.uris import to_fs_path
from pygls.workspace import PositionCodec

from rulewright.compiler.program import Declaration
from rulewright.diagnostics import Diagnostic, InputError, Place
from rulewright.files import read_text
from rulewright.lsp.completion import Offer

_Item, _Symbol = types.CompletionItemKind, types.SymbolKind
_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}
_ITEMS = {
    "kind": _Item.Class,
    "event": _Item.Event,
    "action": _Item.Method,
    "phrase": _Item.Function,
    "field": _Item.Field,
    "scale": _Item.Enum,
    "member": _Item.EnumMember,
    "keyword": _Item.Keyword,
    "module": _Item.Module,
    "variable": _Item.Variable,
}
_SYMBOLS = {
    "kind": _Symbol.Class,
    "event": _Symbol.Event,
    "trigger": _Symbol.Event,
    "action": _Symbol.Method,
    "phrase": _Symbol.Function,
    "rule": _Symbol.Function,
    "scale": _Symbol.Enum,
    "table": _Symbol.Array,
    "option": _Symbol.Property,
    "scenario": _Symbol.String,
}


def path_of(uri: str) -> Path:
    """A buffer that has never been saved gets a name outside every pack."""
    path = to_fs_path(uri) if uri.startswith("file:") else None
    return Path(path or "/" + uri.replace("/", "_")).resolve()


class Translator:
    """Editors count columns in their own units, and know open files by their own addresses."""

    def __init__(
        self, codec: PositionCodec, texts: Mapping[Path, str], uris: Mapping[Path, str]
    ) -> None:
        self.codec = codec
        self.uris = uris
        self._lines = {str(path): text.split("\n") for path, text in texts.items()}

    def uri(self, file: str) -> str:
        return self.uris.get(Path(file)) or Path(file).as_uri()

    def line(self, file: str, number: int) -> str:
        if file not in self._lines:
            self._lines[file] = []
            with suppress(InputError):
                self._lines[file] = read_text(Path(file)).split("\n")
        return "".join(self._lines[file][number - 1 : number])

    def column(self, file: str, position: types.Position) -> int:
        text, units = self.line(file, position.line + 1), 0
        for column, character in enumerate(text, 1):
            if (units := units + self.codec.client_num_units(character)) > position.character:
                return column
        return len(text) + 1

    def range(self, place: Place) -> types.Range:
        text = self.line(place.file, place.line)
        ends = (place.column, max(place.end or len(text) + 1, place.column))
        line = max(place.line - 1, 0)
        return types.Range(
            *(types.Position(line, self.codec.client_num_units(text[: at - 1])) for at in ends)
        )

    def location(self, place: Place) -> types.Location:
        return types.Location(self.uri(place.file), self.range(place))

    def diagnostic(self, found: Diagnostic) -> types.Diagnostic:
        return types.Diagnostic(
            range=self.range(found.place),
            message=f"{found.message}\n{found.help}".strip(),
            severity=_SEVERITIES.get(found.severity, types.DiagnosticSeverity.Information),
            code=found.code,
            source="rulewright",
            related_information=[
                types.DiagnosticRelatedInformation(self.location(place), label)
                for label, place in found.related
            ],
        )

    def symbol(self, declaration: Declaration) -> types.SymbolInformation:
        start = self.range(declaration.place).start
        end = self.range(Place(declaration.file, declaration.last_line)).end
        return types.SymbolInformation(
            name=declaration.name.strip() or declaration.kind,
            kind=_SYMBOLS.get(declaration.kind, _Symbol.Object),
            location=types.Location(self.uri(declaration.file), types.Range(start, end)),
            container_name=f"{declaration.verb} {declaration.kind}".strip(),
        )


def completion_item(offer: Offer, snippets: bool) -> types.CompletionItem:
    snippet = offer.snippet if snippets else ""
    return types.CompletionItem(
        label=offer.label,
        kind=_ITEMS.get(offer.sort, _Item.Value),
        detail=offer.detail or None,
        documentation=offer.doc or None,
        insert_text=snippet or offer.label.partition(" (")[0],
        insert_text_format=types.InsertTextFormat.Snippet if snippet else None,
    )
