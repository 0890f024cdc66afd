"""Compaction in a process of its own, so that it takes neither the server's GIL nor its memory."""

import subprocess
import sys
import threading
import time
from pathlib import Path

from simcluster.errors import SimclusterError
from simcluster.store.folder import Folder

_SECONDS_BEFORE_RETRY = 600


class Compactor:
    def __init__(self, path: Path) -> None:
        self._command = [sys.executable, "-P", "-m", __name__, str(path.absolute())]
        self._process: subprocess.Popen[bytes] | None = None
        self._started = 0.0
        self._lock = threading.Lock()

    def start(self) -> None:
        """Start one, unless one is running or has just failed."""
        with self._lock:
            status = self._process.poll() if self._process else 0
            if status == 0 or (
                status is not None and time.monotonic() - self._started > _SECONDS_BEFORE_RETRY
            ):
                self._process = subprocess.Popen(
                    self._command, stdin=subprocess.DEVNULL, start_new_session=True
                )
                self._started = time.monotonic()
                threading.Thread(target=self._process.wait, daemon=True).start()  # leaves no zombie

    def stop(self) -> None:
        """A compaction can be cut short at any moment."""
        if self._process:
            self._process.kill()
            self._process.wait()


if __name__ == "__main__":
    try:
        Folder(Path(sys.argv[1])).compact()
    except SimclusterError as error:
        sys.exit(f"Compaction has to wait. {error}")
