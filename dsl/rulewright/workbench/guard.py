"""Keeps other sites out: only pages that the workbench served may talk to it."""

from __future__ import annotations

from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; img-src data:; form-action 'self'; "
        "frame-ancestors 'none'; base-uri 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


class Guard(BaseHTTPMiddleware):
    async def dispatch(self, request: Request, call_next: RequestResponseEndpoint) -> Response:
        host, port = request.headers.get("host", ""), request.scope["server"][1]
        ours = [name + ("" if port == 80 else f":{port}") for name in ("127.0.0.1", "localhost")]
        origin = request.headers.get("origin", f"http://{host}")
        site = request.headers.get("sec-fetch-site", "none") if request.method == "POST" else "none"
        if host not in ours or origin != f"http://{host}" or site not in ("none", "same-origin"):
            return PlainTextResponse(f"Open the workbench at http://{ours[0]}/.", 403)
        response = await call_next(request)
        response.headers.update(_HEADERS)
        return response
