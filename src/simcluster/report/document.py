"""Writing a report: a template and its plots as one HTML file, or the plots alone as an image."""

import sys
from pathlib import Path
from typing import Any

from simcluster import progress
from simcluster.errors import InputError, needs_extra
from simcluster.report.plots import IMAGE_PARAMETERS, PAGE_PARAMETERS, STYLE, WIDE, Plot
from simcluster.tables.destinations import atomic, check_destination

with needs_extra("report"):
    import jinja2
    import vl_convert

SUFFIXES = (".html", ".png", ".svg")
_RESERVED_GB = 80  # of addresses, not memory, by the JavaScript engine that draws the plots


def check_report_path(path: Path) -> None:
    """Refuse a report that could not be written, before the work that it would show is done."""
    check_destination(path, SUFFIXES)
    if sys.platform == "linux":
        import resource

        if 0 <= resource.getrlimit(resource.RLIMIT_AS)[0] < _RESERVED_GB << 30:  # the engine would abort
            raise InputError(
                f"A report reserves {_RESERVED_GB} GB of address space, though it uses little memory. "
                "Lift the `ulimit -v` limit, or leave out the report."
            )


def write(path: Path, template: str, plots: dict[str, Plot], **content: Any) -> None:
    check_report_path(path)
    with progress.stage("Writing the report"), atomic(path) as temporary:
        suffix = path.suffix.lower()
        temporary.write_bytes(_page(template, plots, content) if suffix == ".html" else _image(plots, suffix))


def _page(template: str, plots: dict[str, Plot], content: dict[str, Any]) -> bytes:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("simcluster.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    environment.filters["thousands"] = "{:,}".format
    fluid = {"width": "container", "config": STYLE, "params": PAGE_PARAMETERS}
    specs = {name: plot | fluid for name, plot in plots.items()}
    page = environment.get_template(template)
    vega = vl_convert.javascript_bundle()  # type: ignore[call-arg]  # its stub forgets a default
    return page.render(content, plots=specs, wide=_wide(plots), vega=vega).encode()


def _wide(plots: dict[str, Plot]) -> list[str]:
    return [name for name, plot in plots.items() if plot["width"] == WIDE]


def _image(plots: dict[str, Plot], suffix: str) -> bytes:
    apart = {"spacing": 40, "resolve": {"scale": {"color": "independent", "size": "independent"}}}
    wide = _wide(plots)
    narrow = apart | {"concat": [plot for name, plot in plots.items() if name not in wide], "columns": 2}
    sheet = apart | {
        "vconcat": [*(plots[name] for name in wide), narrow],
        "padding": 24,
        "config": STYLE,
        "params": IMAGE_PARAMETERS,
    }
    if suffix == ".svg":
        return vl_convert.vegalite_to_svg(sheet).encode()
    return vl_convert.vegalite_to_png(sheet, scale=1.5)
