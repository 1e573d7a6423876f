"""The workbench's pages and forms. They need no script, and load nothing from elsewhere."""

from __future__ import annotations

import secrets
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode

import jinja2
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from rulewright.diagnostics import CompileError, InputError
from rulewright.fixes import saving
from rulewright.fixes.proposals import (
    LONGEST,
    Compiler,
    Proposal,
    by_patterns,
    destination,
    propose,
)
from rulewright.packs.loader import load
from rulewright.packs.manifest import read_manifest, require_inside
from rulewright.probability.distribution import Distribution, percent
from rulewright.workbench.guard import Guard
from rulewright.workbench.shelf import Shelf, overview

Form = dict[str, str]
_TEMPLATES = Path(__file__).with_name("templates")
_MOST_KEPT, _LARGEST_FORM = 100, 20_000


class Workbench:
    def __init__(self, folder: Path, compiler: Compiler) -> None:
        self.shelf, self.compiler = Shelf(folder), compiler
        self.previews: dict[str, Proposal] = {}
        """What was shown is what is saved: a form sends back only its token."""
        self.notices: dict[str, tuple[str, list[str]]] = {}
        self.busy = threading.Lock()
        loader = jinja2.FileSystemLoader(_TEMPLATES)
        self.templates = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
        self.templates.filters |= {"figure": _figure, "filename": lambda file: Path(file).name}

    def route(self, path: str, handler: Callable[[Form], Response], method: str) -> Route:
        async def endpoint(request: Request) -> Response:
            body = b""
            async for chunk in request.stream():
                if len(body := body + chunk) > _LARGEST_FORM:
                    return self.page("problem", 413, problem="That is too long. Say one fix.")
            form = dict(parse_qsl(body.decode(errors="replace"))) | dict(request.query_params)
            return await run_in_threadpool(self._answer, handler, form)

        return Route(path, endpoint, methods=[method])

    def _answer(self, handler: Callable[[Form], Response], form: Form) -> Response:
        with self.busy:
            try:
                return handler(form)
            except (InputError, CompileError, OSError) as error:
                code = 409 if isinstance(error, saving.Stale) else 400
                return self.page("problem", code, problem=str(error), form=form)

    def page(self, name: str, code: int = 200, **values: Any) -> Response:
        return HTMLResponse(self.templates.get_template(f"{name}.html").render(values), code)

    def index(self, form: Form) -> Response:
        return self.page("index", rows=self.shelf.listing(), folder=self.shelf.folder)

    def ruleset(self, form: Form, code: int = 200, **values: Any) -> Response:
        values.setdefault("notice", self.notices.get(form.get("notice", "")))
        values |= overview(self.shelf.pack(form.get("pack", "")))
        offline = self.compiler is by_patterns
        return self.page("ruleset", code, form=form, offline=offline, longest=LONGEST, **values)

    def preview(self, form: Form, code: int = 200, **values: Any) -> Response:
        pack = destination(self.shelf.pack(form.get("pack", "")), beside=self.shelf.folder)
        require_inside(pack.root, self.shelf.folder)
        proposal = propose(pack, form.get("said", ""), self.compiler)
        return self.ruleset(
            form, code, proposal=proposal, token=_keep(self.previews, proposal), **values
        )

    def save(self, form: Form) -> Response:
        proposal = self.previews.pop(form.get("token", ""), None)
        try:
            if proposal is None:
                raise saving.Stale("That preview is no longer open. Nothing was written.")
            require_inside(proposal.pack.root, self.shelf.folder)
            saving.save(proposal)
        except saving.Stale as error:
            return self.preview(form, 409, notice=(f"{error} A fresh preview is below.", []))
        problems = saving.objections(load(read_manifest(proposal.pack.root)))
        verdict = "The re-check found:" if problems else "The checks are clean, and scenarios pass."
        return self._then(self.shelf.key(proposal.pack.root), f"Saved. {verdict}", problems)

    def revert(self, form: Form) -> Response:
        fix = saving.revert(self.shelf.pack(form.get("pack", "")), form.get("id", ""))
        return self._then(form["pack"], f"Reverted “{fix.said}”.", [])

    def approve(self, form: Form) -> Response:
        pack = self.shelf.pack(form.get("pack", ""))
        problems = saving.approve(pack, form.get("by", ""), form.get("content", "unread"))
        said = "Not approved. Mend these first:" if problems else "Approved."
        return self._then(form["pack"], said, problems)

    def _then(self, key: str, notice: str, problems: list[str]) -> Response:
        query = urlencode({"pack": key, "notice": _keep(self.notices, (notice, problems))})
        return RedirectResponse(f"/ruleset?{query}", 303)


def _keep(store: dict[str, Any], value: object) -> str:
    if len(store) >= _MOST_KEPT:
        del store[next(iter(store))]
    store[token := secrets.token_urlsafe(16)] = value
    return token


def _figure(found: Distribution | None) -> str:
    if found is None or found.sort == "text":
        return "–" if found is None else ", ".join(map(str, found.chances))
    return percent(found.mean) if found.sort == "truth" else f"{float(found.mean):.2f} on average"


def application(folder: Path, compiler: Compiler = by_patterns) -> Starlette:
    bench = Workbench(folder, compiler)
    routes = [
        bench.route("/", bench.index, "GET"),
        bench.route("/ruleset", bench.ruleset, "GET"),
        bench.route("/preview", bench.preview, "POST"),
        bench.route("/save", bench.save, "POST"),
        bench.route("/revert", bench.revert, "POST"),
        bench.route("/approve", bench.approve, "POST"),
        Route("/style.css", lambda _: FileResponse(_TEMPLATES / "style.css")),
    ]
    return Starlette(routes=routes, middleware=[Middleware(Guard)])
