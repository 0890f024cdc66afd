"""Who may call the service. It is plain ASGI, because it runs on every request."""

import hmac
from functools import lru_cache
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from simcluster.errors import InputError

STATIC = "/static/"
# These hold nothing of the index, so they need no key and any site may link to them.
_PUBLIC = frozenset({"/", "/docs", "/openapi.json", "/health"})


def checked_key(key: str | None) -> str | None:
    """The key without the blanks around it, which a file often adds and a header cannot carry."""
    if key and not (key.strip() and key.strip().isprintable()):
        raise InputError("The API key must be one line of text. Set it to a long random string.")
    return key.strip() if key else None


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


@lru_cache(maxsize=64)
def _names_loopback(host_header: bytes) -> bool:
    try:
        return is_loopback(urlsplit("//" + host_header.decode("latin-1")).hostname or "")
    except ValueError:
        return False


class Guard:
    def __init__(self, app: ASGIApp, api_key: str | None) -> None:
        self._app = app
        self._api_key = api_key.encode() if api_key else None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        public = scope["path"] in _PUBLIC or scope["path"].startswith(STATIC)
        if refusal := self._refusal(dict(scope["headers"]), public):
            return await refusal(scope, receive, send)

        async def send_unframed(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], (b"x-frame-options", b"DENY")]
            await send(message)

        return await self._app(scope, receive, send_unframed if public else send)

    def _refusal(self, headers: dict[bytes, bytes], public: bool) -> JSONResponse | None:
        host = headers.get(b"host", b"")
        # A site can point its own name at 127.0.0.1, and then shares our origin. It cannot know a key.
        if not self._api_key and not _names_loopback(host):
            return JSONResponse({"detail": "Without an API key, the Host must be a loopback address."}, 403)
        if public:
            return None
        foreign_origin = b"origin" in headers and headers[b"origin"].partition(b"://")[2] != host
        if foreign_origin or headers.get(b"sec-fetch-site") in (b"cross-site", b"same-site"):
            return JSONResponse({"detail": "Pages of another origin may not call this service."}, 403)
        if self._api_key:
            scheme, _, key = headers.get(b"authorization", b"").partition(b" ")
            if scheme.lower() != b"bearer" or not hmac.compare_digest(key.strip(), self._api_key):
                detail = "Send the API key in the header: Authorization: Bearer KEY"
                return JSONResponse({"detail": detail}, 401, {"WWW-Authenticate": "Bearer"})
        return None
