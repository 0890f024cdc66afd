"""Each plot, once, as a Vega-Lite specification. Users' text is only ever data, never an expression."""

from collections.abc import Sequence
from typing import Any

import numpy as np

Plot = dict[str, Any]
Records = list[dict[str, Any]]

_INK, _MUTED, _LINE, _ACCENT, _WARM = "#1c2430", "#66707f", "#e6e9ee", "#2f6fde", "#d9622b"
_COLOURS = (
    "#2f6fde #e8833a #2fa36b #d94f5c #8b62c9 #20a8b8 #d4a514 #d66bb0 #7c9a2e #a26a48 "
    "#7fa8f0 #b8480f #17704a #f0929b #56409a #6fcfb5 #8a7310 #9c3577 #b3c95a #4d6478"
)
_PALETTE = _COLOURS.split()
NARROW, WIDE = 460, 1060  # on the page, half a row or a whole one
_SIZE = {"width": NARROW, "height": 300}

STYLE = {
    "font": "Helvetica Neue, Helvetica, Arial, Liberation Sans, sans-serif",
    "view": {"stroke": None},
    "title": {"anchor": "start", "fontSize": 15, "color": _INK, "subtitleColor": _MUTED, "offset": 14},
    "axis": {
        "gridColor": _LINE,
        "tickCount": 6,
        "domainColor": _LINE,
        "ticks": False,
        "labelPadding": 6,
        "labelColor": _MUTED,
        "labelFontSize": 11,
        "titleColor": _MUTED,
        "titleFontWeight": "normal",
        "titleFontSize": 12,
    },
    "legend": {"orient": "bottom", "title": None, "labelFontSize": 12},
    "range": {"category": _PALETTE},
    "mark": {"color": _ACCENT},
    "text": {"color": _INK},
}
UNLIMITED = 1_000_000  # pixels
# The page's search box sets `found` to a flag for each point of a map. `room` chooses a map's names.
_FOUND = {"name": "found", "value": None}
PAGE_PARAMETERS = [_FOUND, {"name": "room", "expr": "width"}]
IMAGE_PARAMETERS = [_FOUND, {"name": "room", "value": WIDE}]


def colour_of(cluster: int) -> str:
    return _PALETTE[cluster % len(_PALETTE)] if cluster >= 0 else "#b9bfc9"


def records(**columns: Any) -> Records:
    """Columns as rows of plain values."""
    plain = (
        (column.astype(float).round(4) if column.dtype.kind == "f" else column).tolist()
        if isinstance(column, np.ndarray)
        else column
        for column in columns.values()
    )
    return [dict(zip(columns, row, strict=True)) for row in zip(*plain, strict=True)]


def _plot(title: str, subtitle: str | list[str], rows: Records, *layers: Plot, **more: Any) -> Plot:
    heading = {"text": title, "subtitle": subtitle}
    return {"title": heading, "data": {"values": rows}, "layer": list(layers), **_SIZE, **more}


def _layer(mark: str | Plot, rows: Records | None = None, /, **encoding: Any) -> Plot:
    return {"mark": mark, "encoding": encoding} | ({} if rows is None else {"data": {"values": rows}})


def _number(field: str, title: str | None = None, **more: Any) -> Plot:
    return {"field": field, "type": "quantitative", "title": title, **more}


def _name(field: str, **more: Any) -> Plot:
    return {"field": field, "type": "nominal", "title": None, "sort": None, **more}


def _hover(*fields: str) -> Records:
    return [{"field": field} for field in fields]


def _marker(value: float, text: str, colour: str = _WARM, line: int = 0) -> list[Plot]:
    """A dashed upright rule, with its name."""
    at = {"x": {"datum": value, "type": "quantitative"}}
    caption = {"type": "text", "align": "left", "dx": 5, "color": colour, "text": text}
    return [
        _layer({"type": "rule", "strokeDash": [4, 3], "color": colour}, [{}], **at),
        _layer(caption, [{}], y={"value": 8 + 14 * line}, **at),
    ]


_COLOUR = {"field": "colour", "scale": None, "type": "nominal"}


def cluster_map(
    title: str, subtitle: list[str], points: Records, names: Records, width: int, height: int
) -> Plot:
    """`points`: point, x, y, title, cluster, colour. Coordinates are from 0 to 1.

    `names`: x, y, name, and the least and most width of a map that shows the name there.
    """
    place = {axis: _number(axis, axis=None, scale={"domain": [-0.06, 1.06], "nice": False}) for axis in "xy"}
    size = float(np.clip(60_000 / len(points), 26, 130))
    dots = _layer(
        "circle",
        size={"condition": {"test": "found && found[datum.point]", "value": size + 60}, "value": size},
        color=_COLOUR,
        opacity={"condition": {"test": "!found || found[datum.point]", "value": 0.8}, "value": 0.06},
        tooltip=_hover("title", "cluster"),
        **place,
    )
    text = {"type": "text", "fontSize": 12, "fontWeight": 600}
    halo = text | {"stroke": "white", "strokeWidth": 4, "strokeJoin": "round", "opacity": 0.85}
    fitting = {"transform": [{"filter": "datum.least <= room && room < datum.most"}]}
    labels = [_layer(mark, names, text={"field": "name"}, **place) | fitting for mark in (halo, text)]
    return _plot(title, subtitle, points, dots, *labels, width=width, height=height)


def sizes(clusters: Records, subtitle: str) -> Plot:
    """`clusters`: cluster, rows, colour."""
    bars = _layer(
        {"type": "bar", "cornerRadiusEnd": 2},
        x=_number("rows", "rows", axis={"tickMinStep": 1}),
        y=_name("cluster", axis={"labelLimit": 210}),
        color=_COLOUR,
        tooltip=_hover("cluster", "rows"),
    )
    return _plot("Sizes", subtitle, clusters, bars)


def separation(clusters: Records) -> Plot:
    """`clusters`: cluster, rows, colour, within, between."""
    far = max(max(cluster["within"] for cluster in clusters), 0.1) * 1.1
    place = {
        "x": _number("within", "within: mean cosine distance to its centre"),
        "y": _number("between", "between: distance to the nearest other centre"),
    }
    even = [{"within": end, "between": end} for end in (0, far)]
    return _plot(
        "Within against between",
        "A cluster above the line is tighter than it is close to its neighbour",
        clusters,
        _layer({"type": "line", "strokeDash": [4, 3], "color": _MUTED, "strokeWidth": 1}, even, **place),
        _layer(
            {"type": "circle", "opacity": 0.75},
            size=_number("rows", legend=None, scale={"range": [15, 320]}),
            color=_COLOUR,
            tooltip=_hover("cluster", "rows", "within", "between"),
            **place,
        ),
    )


def by_k(title: str, subtitle: str, values: Records, chosen: int, elbow: int | None = None) -> Plot:
    """`values`: k, value."""
    line = _layer(
        {"type": "line", "point": {"color": _ACCENT}},
        x=_number("k", "k", axis={"tickMinStep": 1}),
        y=_number("value", scale={"zero": False}),
        tooltip=_hover("k", "value"),
    )
    at_elbow = [] if elbow is None else _marker(elbow, f"elbow: {elbow}", _MUTED, line=1)
    return _plot(title, subtitle, values, line, *at_elbow, *_marker(chosen, f"chosen: {chosen}"))


def dendrogram(branches: Records, leaves: Records, cut: float) -> Plot:
    """`branches`: cost, cost2, y, y2, colour. `leaves`: y, cluster."""
    y = _number("y", axis=None, scale={"domain": [len(leaves), -1], "nice": False})
    x = _number("cost", "cost of merging (Ward)")
    lines = _layer(
        {"type": "rule", "strokeWidth": 1.5, "strokeCap": "square"},
        x=x,
        x2={"field": "cost2"},
        y=y,
        y2={"field": "y2"},
        color=_COLOUR,
    )
    caption = {"type": "text", "align": "right", "dx": -6, "limit": 230, "fontSize": 11}
    names = _layer(caption, leaves, x={"value": 0}, y=y, text={"field": "cluster"})
    subtitle = f"The last {len(leaves)} branches; each colour is one cluster"
    marks = _marker(cut, "cut")
    return _plot(
        "Dendrogram", subtitle, branches, lines, names, *marks, width=WIDE, height=max(300, 14 * len(leaves))
    )


def figures(title: str, subtitle: str, values: Records) -> Plot:
    """`values`: method, figure, value (at most 1)."""
    place = {
        "x": _name("figure", axis={"labelAngle": 0, "labelFontSize": 12}),
        "xOffset": _name("method"),
        "y": _number("value", scale={"domainMax": 1}),
    }
    return _plot(
        title,
        subtitle,
        values,
        _layer({"type": "bar", "cornerRadiusEnd": 2}, color=_name("method"), **place),
        _layer({"type": "text", "dy": -8}, text=_number("value", format=".2f"), **place),
    )


def curves(title: str, subtitle: str, values: Records, x: str, y: str, hover: Sequence[str]) -> Plot:
    """A line for each `method`, through its rows in order of `threshold`."""
    line = _layer(
        {"type": "line", "point": {"size": 14}},
        x=_number(x, x, scale={"domainMax": 1}),
        y=_number(y, y, scale={"domain": [0, 1]}),
        color=_name("method"),
        order=_number("threshold"),
        tooltip=_hover(*hover),
    )
    return _plot(title, subtitle, values, line)


def counts(title: str, subtitle: str, values: Records, x: str, y: str) -> Plot:
    """A bar for each row, named by its `x` and as high as its `y`."""
    place = {
        "x": _name(x, title=x, axis={"labelAngle": 0, "labelOverlap": True, "labelSeparation": 4}),
        "y": _number(y, y, axis={"tickMinStep": 1}),
    }
    bars = _layer({"type": "bar", "cornerRadiusEnd": 2}, **place)
    numbers = _layer({"type": "text", "dy": -8}, text=_number(y, format=","), **place)
    return _plot(title, subtitle, values, bars, numbers, height=200)
