"""Serves a site on loopback, and rebuilds it when its sources change."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Sequence
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from rulewright.diagnostics import InputError

_EDITION = "/.edition"
_WATCHED = (".rules", ".toml", ".tsv", ".md", ".json", ".jsonl")
_RELOAD = """<script>setInterval(async () => {
  if (await fetch("%s").then(r => r.text(), () => "%s") !== "%s") location.reload()
}, 1000)</script>"""


class Preview(ThreadingHTTPServer):
    """Open pages ask for `edition` every second, and reload themselves when it has moved on."""

    edition = 0

    def __init__(self, folder: Path, port: int) -> None:
        try:
            super().__init__(("127.0.0.1", port), partial(_Handler, self, directory=str(folder)))
        except OSError as error:
            raise InputError(f"Port {port}: {error.strerror}. Choose another `--port`.") from None
        self.folder = folder.resolve()
        self.url = f"http://127.0.0.1:{self.server_port}/"

    def watch(
        self, sources: Sequence[Path], rebuild: Callable[[], bool], ready: Callable[[], None]
    ) -> None:
        """Runs until it is interrupted. `rebuild` says whether there is a new site."""
        from watchfiles import watch

        def matters(_: object, path: str) -> bool:
            return path.endswith(_WATCHED) and not Path(path).is_relative_to(self.folder)

        threading.Thread(target=self.serve_forever, daemon=True).start()
        try:
            folders = [folder.resolve() for folder in sources if folder.exists()]
            batches = watch(*folders, watch_filter=matters, rust_timeout=200, yield_on_timeout=True)
            for number, changed in enumerate(batches):
                if not number:
                    ready()
                self.edition += bool(changed and rebuild())
        except KeyboardInterrupt:
            pass
        finally:
            self.shutdown()


class _Handler(SimpleHTTPRequestHandler):
    def __init__(self, preview: Preview, *arguments: Any, directory: str) -> None:
        self.preview = preview
        super().__init__(*arguments, directory=directory)

    def do_GET(self) -> None:
        edition, file = str(self.preview.edition), Path(self.translate_path(self.path))
        file = file / "index.html" if urlsplit(self.path).path.endswith("/") else file
        if self.headers.get("Host", "").split(":")[0] not in ("127.0.0.1", "localhost"):
            self.send_error(HTTPStatus.FORBIDDEN, "This preview answers only on localhost")
        elif not Path(os.path.realpath(file)).is_relative_to(self.preview.folder):
            self.send_error(HTTPStatus.FORBIDDEN, "This is a link that leaves the site")
        elif self.path == _EDITION:
            self.reply(edition.encode())
        elif file.suffix == ".html" and file.is_file():
            self.reply(file.read_bytes() + (_RELOAD % (_EDITION, edition, edition)).encode())
        else:
            super().do_GET()

    def reply(self, content: bytes) -> None:
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def log_message(self, format: str, *args: Any) -> None:
        """Requests are not worth a line each."""
