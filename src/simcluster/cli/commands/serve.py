import gc
from typing import Annotated

from simcluster import options
from simcluster.cli.messages import end_progress
from simcluster.cli.shared import IndexFolder, option


def serve(
    index: IndexFolder,
    *,
    host: Annotated[
        str, option(value="ADDRESS", help=f"Any but loopback needs a key in {options.API_KEY_VARIABLE}.")
    ] = options.HOST,
    port: Annotated[int, option(value="N", help="0 takes any free port.")] = options.PORT,
    read_only: Annotated[bool, option("--read-only", help="Refuse every write.")] = False,
    offers: Annotated[
        bool | None,
        option(
            "--offers/--catalogue",
            help="Group the rows as offers from many shops, or as one catalogue. The index remembers it.",
            show_default=False,
        ),
    ] = None,
    source: Annotated[
        str | None, option(value="COLUMN", help="The shop's column, for offers. The index remembers it.")
    ] = None,
) -> None:
    """Serve an index: an HTTP API, and a page on which a team cleans the catalogue.

    Example: `simcluster serve products.simidx --port 8000`
    """
    from simcluster.service import run

    end_progress()
    gc.enable()  # unlike the other commands, this one runs for months
    run.serve(index, host=host, port=port, read_only=read_only, offers=offers, source=source)
