"""The ASGI application."""

import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline

from simcluster.errors import InputError, SimclusterError, UnknownIdError
from simcluster.service import limits, schemas
from simcluster.service.guard import STATIC, Guard, checked_key
from simcluster.service.routes import clusters, decisions, groups, items, matching, review, search
from simcluster.service.served import Served
from simcluster.service.workbench.choices import Way
from simcluster.service.workbench.verdicts import OutdatedError

_PAGE = Path(__file__).parent / "page"
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", ".html": "text/html"}


class _PageFiles(StaticFiles):
    def file_response(self, full_path: Any, *args: Any, **kwargs: Any) -> Response:
        response = super().file_response(full_path, *args, **kwargs)
        response.headers["cache-control"] = "no-cache"  # or an upgrade would mix old scripts with new ones
        return response


def create_app(
    path: str | PathLike[str],
    *,
    api_key: str | None = None,
    read_only: bool = False,
    offers: bool | None = None,
    source: str | None = None,
) -> FastAPI:
    """The service for an index folder, warm and ready. Without a key, it answers only on loopback names.

    `offers` and `source` set the index's way of grouping. If both are left out, it stays as it is.
    """
    # Python asks the system for a file's type. Windows may answer text/plain, and then no script runs.
    for suffix, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    api_key = checked_key(api_key)
    if offers is False and source is not None:
        raise InputError("--source is for offers from many shops. Leave out --catalogue.")
    served = Served(Path(path), read_only, Way.asked_for(offers, source))
    served.warm_up()

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        yield
        served.stop()

    app = FastAPIOffline(
        title="simcluster",
        summary="Search, update and review a catalogue of titles.",
        version=version("simcluster"),
        lifespan=lifespan,
        redoc_url=None,
        static_url=f"{STATIC}docs",
        redirect_slashes=False,
        max_body_size=limits.MAX_BODY_BYTES,
        responses={"4XX": {"model": schemas.Problem, "description": "What was wrong with the request"}},
        exception_handlers={SimclusterError: _explain_error, RequestValidationError: _explain_invalid},
    )
    app.state.served = served
    app.add_middleware(Guard, api_key=api_key)

    @app.get("/health", tags=["Index"])
    async def health() -> schemas.Health:
        """Answers once the service is warm. It needs no key."""
        return schemas.Health()

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(_PAGE / "index.html", headers={"cache-control": "no-cache"})

    app.include_router(search.quick_router)
    for routes in search, matching, items, groups, review, decisions, clusters:
        app.include_router(routes.router)
    app.mount(f"{STATIC}page", _PageFiles(directory=_PAGE))
    if api_key:  # gives the docs page its Authorize button
        app.openapi()["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        app.openapi()["security"] = [{"key": []}]
    return app


async def _explain_error(request: Request, error: SimclusterError) -> JSONResponse:
    statuses = {UnknownIdError: 404, OutdatedError: 409, InputError: 422, SimclusterError: 503}
    return _problem(str(error), next(status for kind, status in statuses.items() if isinstance(error, kind)))


async def _explain_invalid(request: Request, error: RequestValidationError) -> JSONResponse:
    """FastAPI's own answer repeats the input, which may be huge or impossible to encode."""
    if isinstance(error.body, bytes):
        return _problem("Send the body as JSON, with the header Content-Type: application/json", 422)
    faults = (f"{'.'.join(map(str, fault['loc']))[:200]}: {fault['msg']}" for fault in error.errors()[:5])
    return _problem("; ".join(faults), 422)


def _problem(detail: str, status: int) -> JSONResponse:
    return JSONResponse({"detail": detail.encode(errors="replace").decode()}, status)
