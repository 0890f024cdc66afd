"""Starting the server."""

import gc
import logging
import os
import socket
from pathlib import Path

from simcluster import options
from simcluster.errors import InputError, needs_extra

log = logging.getLogger("simcluster")


def serve(
    path: str | os.PathLike[str],
    *,
    host: str = options.HOST,
    port: int = options.PORT,
    read_only: bool = False,
    offers: bool | None = None,
    source: str | None = None,
) -> None:
    """Serve an index until the process is told to stop. Port 0 takes any free port."""
    with needs_extra("serve"):
        import uvicorn

        from simcluster.service.app import create_app
        from simcluster.service.guard import is_loopback

    class Server(uvicorn.Server):
        def handle_exit(self, sig: int, frame: object) -> None:
            """Being told to stop is a server's normal end. uvicorn would raise the signal again, and
            on a second one, which `timeout` always sends, skip the application's shutdown.
            """
            self.should_exit = True

    api_key = os.environ.get(options.API_KEY_VARIABLE)
    if not api_key and not is_loopback(host):
        raise InputError(
            f"Other machines could reach {host!r}, so it needs an API key. "
            f"Set {options.API_KEY_VARIABLE} to a long random string, or leave out --host."
        )
    app = create_app(path, api_key=api_key, read_only=read_only, offers=offers, source=source)
    # A collection would walk every object of the loaded libraries, and stall all requests for 80 ms.
    gc.freeze()
    gc.set_threshold(20_000)
    config = uvicorn.Config(
        app, log_level="warning", access_log=False, server_header=False, timeout_graceful_shutdown=10
    )
    server = Server(config)
    with _listen(host, port) as listener, server.capture_signals():  # from before it says that it serves
        address = f"[{host}]" if ":" in host else host
        log.info(
            "Serving %s at http://%s:%s (Ctrl-C stops it)", Path(path), address, listener.getsockname()[1]
        )
        server.run([listener])


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error}. Try another --port.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer's body waits 40 ms
    return listener
