"""The command line."""

import gc
import io
import os
import signal
import sys

from simcluster.cli.process import without_teardown


def main() -> None:
    # A command is short and makes few cycles, while the collector would walk every module many times.
    gc.disable()
    # A NumPy thread takes the GIL back after each call. By default it would wait 5 ms for it every time.
    sys.setswitchinterval(0.0002)
    # Idle threads of OpenMP and OpenBLAS otherwise spin, on the cores that our own threads need.
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so temporary files are removed
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a terminal may lack a title's script

    with without_teardown():
        from simcluster.cli.app import create_app

        create_app(only=sys.argv[1] if sys.argv[1:] else None)(prog_name="simcluster")
