"""The requests that an editor can make. Compiling happens off the thread that reads them."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from importlib.metadata import version
from operator import attrgetter
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from rulewright.diagnostics import Diagnostic, InputError, Place
from rulewright.lsp import completion, hover
from rulewright.lsp.index import Index, Target
from rulewright.lsp.project import Projects, View
from rulewright.lsp.protocol import Translator, completion_item, path_of
from rulewright.packs.loader import syntax_errors
from rulewright.syntax.formatter import format_text

PAUSE = 0.2
"""Seconds without typing before a compile starts."""
_MOST_SYMBOLS = 500
_AtPosition = types.HoverParams | types.DefinitionParams | types.ReferenceParams


class Server(LanguageServer):
    def __init__(self) -> None:
        super().__init__("rulewright", version("rulewright"))
        self.projects = Projects()
        self._checking: asyncio.Task[None] | None = None
        self._marked: set[str] = set()

    def texts(self) -> dict[Path, str]:
        found = {}
        for document in self.workspace.text_documents.values():
            text = document.source.replace("\r\n", "\n").replace("\r", "\n")
            found[path_of(document.uri)] = text
        return found

    def translator(self) -> Translator:
        uris = {path_of(d.uri): d.uri for d in self.workspace.text_documents.values()}
        return Translator(self.workspace.position_codec, self.texts(), uris)

    async def view(self, file: Path, all_scenarios: bool = False) -> View:
        return await asyncio.to_thread(self.projects.view, file, self.texts(), all_scenarios)

    def check_soon(self) -> None:
        if self._checking:
            self._checking.cancel()
        self._checking = asyncio.get_running_loop().create_task(self._check())

    async def _check(self) -> None:
        """Report on every open file's pack, and clear what no longer holds."""
        await asyncio.sleep(PAUSE)
        found: dict[str, dict[Diagnostic, None]] = {str(file): {} for file in self.texts()}
        for file in self.texts():
            view = await self.view(file)
            for diagnostic in await asyncio.to_thread(view.diagnose):
                found.setdefault(diagnostic.place.file, {})[diagnostic] = None
        translator = self.translator()
        reports = {translator.uri(file): each for file, each in found.items()}
        versions = {d.uri: d.version for d in self.workspace.text_documents.values()}
        for uri in sorted(self._marked | set(reports)):
            items = list(map(translator.diagnostic, reports.get(uri, ())))
            self.text_document_publish_diagnostics(
                types.PublishDiagnosticsParams(uri, items, versions.get(uri))
            )
        self._marked = {uri for uri, each in reports.items() if each}

    async def pointed_at(
        self, params: _AtPosition, all_scenarios: bool = False
    ) -> tuple[Index, Target, Place] | None:
        file = path_of(params.text_document.uri)
        column = self.translator().column(str(file), params.position)
        index = (await self.view(file, all_scenarios)).index
        word = index.word_at(str(file), params.position.line + 1, column) if index else None
        target = index.target(word) if index and word else None
        return (index, target, word) if index and target and word else None


server = Server()


@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def changed(_params: types.DidChangeTextDocumentParams) -> None:
    server.check_soon()


def _changed_on_disk(_params: object) -> None:
    server.projects.forget()
    server.check_soon()


for _notice in (
    types.TEXT_DOCUMENT_DID_OPEN,
    types.TEXT_DOCUMENT_DID_SAVE,
    types.TEXT_DOCUMENT_DID_CLOSE,
    types.WORKSPACE_DID_CHANGE_WATCHED_FILES,
):
    server.feature(_notice)(lambda params: _changed_on_disk(params))


@server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=["."]))
async def complete(params: types.CompletionParams) -> types.CompletionList:
    file, line = path_of(params.text_document.uri), params.position.line
    translator = server.translator()
    lines = [translator.line(str(file), number + 1) for number in range(line + 1)]
    lines[-1] = lines[-1][: translator.column(str(file), params.position) - 1]
    index = server.projects.latest.get(file) or (await server.view(file)).index
    offers = completion.offers(index, str(file), lines) if index else []
    snippets = False
    with suppress(AttributeError):  # A client may leave out any level.
        wanted = attrgetter("text_document.completion.completion_item.snippet_support")
        snippets = bool(wanted(server.client_capabilities))
    return types.CompletionList(
        is_incomplete=False, items=[completion_item(offer, snippets) for offer in offers]
    )


@server.feature(types.TEXT_DOCUMENT_HOVER)
async def describe(params: types.HoverParams) -> types.Hover | None:
    if (found := await server.pointed_at(params)) is None:
        return None
    index, target, word = found
    content = types.MarkupContent(types.MarkupKind.Markdown, hover.describe(index, target))
    return types.Hover(content, server.translator().range(word))


@server.feature(types.TEXT_DOCUMENT_DEFINITION)
async def definition(params: types.DefinitionParams) -> list[types.Location]:
    found = await server.pointed_at(params)
    return list(map(server.translator().location, found[0].definitions(found[1]) if found else []))


@server.feature(types.TEXT_DOCUMENT_REFERENCES)
async def references(params: types.ReferenceParams) -> list[types.Location]:
    if (found := await server.pointed_at(params, all_scenarios=True)) is None:
        return []
    index, target, _ = found
    skipped = [] if params.context.include_declaration else index.definitions(target)[:1]
    places = (place for place in index.references(target) if place not in skipped)
    return list(map(server.translator().location, places))


@server.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
async def outline(params: types.DocumentSymbolParams) -> list[types.SymbolInformation]:
    file = path_of(params.text_document.uri)
    index = (await server.view(file)).index
    return list(map(server.translator().symbol, index.by_file[str(file)] if index else []))


@server.feature(types.WORKSPACE_SYMBOL)
async def search(params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
    wanted = params.query.lower().replace("_", " ")
    found = {}
    for file in server.texts():
        index = (await server.view(file)).index
        for each in index.program.declarations if index else ():
            if wanted in each.name.lower().replace("_", " "):
                found[each.place] = each
    nearest = sorted(found.values(), key=lambda each: len(each.name))[:_MOST_SYMBOLS]
    return list(map(server.translator().symbol, nearest))


@server.feature(types.TEXT_DOCUMENT_FORMATTING)
async def lay_out(params: types.DocumentFormattingParams) -> list[types.TextEdit]:
    file = path_of(params.text_document.uri)
    text = server.texts().get(file, "")
    try:
        tidy = text if syntax_errors({file: text}) else format_text(text, file.name)
    except InputError as error:
        server.window_show_message(types.ShowMessageParams(types.MessageType.Warning, str(error)))
        return []
    end = server.translator().range(Place(str(file), text.count("\n") + 1)).end
    return [] if tidy == text else [types.TextEdit(types.Range(types.Position(0, 0), end), tidy)]
