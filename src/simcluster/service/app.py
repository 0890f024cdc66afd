"""The ASGI application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from os import PathLike
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline

from simcluster import options
from simcluster.errors import InputError, SimclusterError, UnknownIdError
from simcluster.service import schemas
from simcluster.service.guard import STATIC, Guard
from simcluster.service.routes import browse, items, review, search
from simcluster.service.served import Served

_PAGE = Path(__file__).parent / "page"


def create_app(path: str | PathLike[str], *, api_key: str | None = None, read_only: bool = False) -> FastAPI:
    """The service for an index folder, warm and ready. Without a key, it answers only on loopback names."""
    served = Served(Path(path), read_only)
    served.warm_up()

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        yield
        served.compactor.stop()

    app = FastAPIOffline(
        title="simcluster",
        summary="Search, update and review a catalogue of titles.",
        version=version("simcluster"),
        lifespan=lifespan,
        redoc_url=None,
        static_url=f"{STATIC}docs",
        redirect_slashes=False,
        max_body_size=options.MAX_BODY_BYTES,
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
        return FileResponse(_PAGE / "index.html")

    for routes in search, items, browse, review:
        app.include_router(routes.router)
    app.mount(f"{STATIC}page", StaticFiles(directory=_PAGE))
    if api_key:  # gives the docs page its Authorize button
        app.openapi()["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        app.openapi()["security"] = [{"key": []}]
    return app


async def _explain_error(request: Request, error: SimclusterError) -> JSONResponse:
    status = 404 if isinstance(error, UnknownIdError) else 422 if isinstance(error, InputError) else 503
    return _problem(str(error), status)


async def _explain_invalid(request: Request, error: RequestValidationError) -> JSONResponse:
    """FastAPI's own answer repeats the input, which may be huge or impossible to encode."""
    if isinstance(error.body, bytes):
        return _problem("Send the body as JSON, with the header Content-Type: application/json", 422)
    faults = (f"{'.'.join(map(str, fault['loc']))[:200]}: {fault['msg']}" for fault in error.errors()[:5])
    return _problem("; ".join(faults), 422)


def _problem(detail: str, status: int) -> JSONResponse:
    return JSONResponse({"detail": detail.encode(errors="replace").decode()}, status)
