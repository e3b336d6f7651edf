"""Data frames as sortable, filterable grids.

A column is headed by its name, with underscores as spaces. Columns named `gene`, `gene_a` and
`gene_b` are clickable, and conditions carry their colour. A column named `LINKS` holds, for each
row, a dict from labels to effects: it shows as buttons, and a click on the row takes the first.
`frame.attrs["help"]` may explain columns by name, and `frame.attrs["wrapped"]` names those that are
never cut short. Text under a name that ends in `genes` is a list of clickable genes, joined by
commas.
"""

from typing import Any
from zlib import crc32

import dash_ag_grid
import numpy as np
import pandas as pd
from dash.development.base_component import Component

from dashboard.view import View
from engine.results.tables import printable

LINKS = "_links"
GENE_COLUMNS = ("gene", "gene_a", "gene_b")
CONDITION_COLUMNS = ("network", "condition", "stronger_in", "highest_in")
HEADERS = {"gene_a": "Gene A", "gene_b": "Gene B", "auc": "AUC"}
COMMON_HELP = {
    "partial_correlation": "How the two genes vary together, once other genes are allowed for.",
    "probability": "How likely the pair is to be an edge, given the data.",
    "frequency": "The share of subsamples in which the edge was found.",
    "degree": "The gene's number of neighbours.",
    "p_value": "How often chance alone would give a result this strong.",
    "q_value": "The p-value, adjusted for the many tests: a false discovery rate.",
}
EXPLAINED = {"textDecoration": "underline dotted", "textUnderlineOffset": "2px", "cursor": "help"}
WRAPPED = {"wrapText": True, "autoHeight": True, "cellClass": "wrapped"}
COMPARISONS = {"equals": "eq", "notEqual": "ne", "lessThan": "lt", "greaterThan": "gt"}
COMPARISONS |= {"lessThanOrEqual": "le", "greaterThanOrEqual": "ge"}
MOST_ROWS = 5000
ROWS_IN_VIEW = 10
ROW_HEIGHT = 34


def grid(id_: str) -> Component:
    return dash_ag_grid.AgGrid(
        id=id_,
        defaultColDef={"sortable": True, "filter": True, "flex": 1}
        | {"wrapHeaderText": True, "autoHeaderHeight": True},
        dashGridOptions={
            "rowHeight": ROW_HEIGHT,
            "headerHeight": 42,
            "animateRows": False,
            "rowBuffer": 2,
            "suppressColumnVirtualisation": True,  # A click on a row needs its links to exist.
            "enableCellTextSelection": True,
            "tooltipShowDelay": 300,
            # Arrows move inside a table. Tab leaves it, or it would visit thousands of cells.
            "tabToNextCell": {"function": "false"},
            "tabToNextHeader": {"function": "false"},
        },
        style={"height": 200},
    )


def grid_data(frame: pd.DataFrame, view: View) -> tuple[Any, ...]:
    """The grid's columns, rows and style."""
    if len(frame) > MOST_ROWS:
        view.say(
            f"Showing the first {MOST_ROWS:,} of {len(frame):,} rows. Downloads filter them all."
        )
    shown = frame.head(MOST_ROWS)
    # Columns and rows reach the grid one after the other, so a field must always mean one column.
    fields = [_field(name) for name in shown]
    help_ = COMMON_HELP | frame.attrs.get("help", {})
    columns = [
        {"field": field}
        | ({"headerTooltip": help_[name], "headerStyle": EXPLAINED} if name in help_ else {})
        | _column(str(name), shown[name], view)
        | (WRAPPED if name in frame.attrs.get("wrapped", ()) else {})
        for field, name in zip(fields, shown, strict=True)
    ]
    cells = zip(*(shown[name].tolist() for name in shown), strict=True)
    rows = [dict(zip(fields, row, strict=True)) for row in cells]
    lines = len(rows) * (2 if "wrapped" in frame.attrs else 1)
    return columns, rows, {"height": 60 + ROW_HEIGHT * max(min(lines, ROWS_IN_VIEW), 1)}


def explained(table: pd.DataFrame, **help_: str) -> pd.DataFrame:
    """An analysis's table as a grid shows it, with help on the named columns."""
    frame = printable(table)
    frame.attrs["help"] = help_
    return frame


def with_factors(view: View, frame: pd.DataFrame) -> pd.DataFrame:
    """A table of genes that says which are transcription factors, if any is."""
    factors = view.dataset.annotation["transcription_factor"]
    if (marks := frame["gene"].map(factors).to_numpy(bool)).any():
        frame.insert(frame.columns.get_loc("gene") + 1, "TF", np.where(marks, "TF", ""))
        help_ = {"TF": "A transcription factor, by the Gene Ontology. It could drive its partners."}
        frame.attrs["help"] = frame.attrs.get("help", {}) | help_
    return frame


def edge_links(frame: pd.DataFrame, kind: str = "edge") -> list[dict[str, Any]]:
    """The `LINKS` of a table of edges, which open each in the inspector."""
    ends = zip(frame["gene_a"].tolist(), frame["gene_b"].tolist(), strict=True)
    return [{"Details": {"inspect": [kind, a, b]}} for a, b in ends]


def downloadable(frame: pd.DataFrame, filters: dict[str, Any], order: list[Any]) -> pd.DataFrame:
    """All the rows that pass the grid's filter model, in the order of its (field, direction)s."""
    frame = frame.drop(columns=LINKS, errors="ignore")
    names = {_field(name): name for name in frame}
    for field in filters.keys() & names.keys():
        frame = frame[_passing(frame[names[field]], filters[field])]
    by = {names[field]: direction == "asc" for field, direction in order if field in names}
    return frame.sort_values(list(by), ascending=list(by.values()), kind="stable") if by else frame


def _passing(cells: pd.Series, rule: dict[str, Any]) -> pd.Series:
    """AG Grid's text and number filters, at their defaults."""
    if "conditions" in rule:
        each = pd.concat([_passing(cells, part) for part in rule["conditions"]], axis=1)
        return each.all(axis=1) if rule["operator"] == "AND" else each.any(axis=1)
    kind, wanted = rule["type"], rule.get("filter")
    blank = cells.isna() | (cells.astype(str).str.strip() == "")
    if kind in ("blank", "notBlank"):
        return blank == (kind == "blank")
    if rule["filterType"] == "number":
        if kind == "inRange":
            return cells.between(wanted, rule["filterTo"], inclusive="neither")
        return getattr(cells, COMPARISONS[kind])(wanted) & ~blank
    text, wanted = cells.astype(str).fillna("").str.lower(), str(wanted).lower()
    if kind.endswith("With"):
        return getattr(text.str, kind.lower())(wanted)
    found = text.str.contains(wanted, regex=False) if "ontains" in kind else text == wanted
    return ~found if kind.startswith("not") else found


def _field(name: object) -> str:
    return f"c{crc32(str(name).encode()):x}"


def _column(name: str, values: pd.Series, view: View) -> dict[str, Any]:
    if name == LINKS:
        letters = max((sum(len(label) + 2 for label in links) for links in values), default=0)
        fixed = {"flex": 0, "width": 16 + 7 * letters, "sortable": False, "filter": False}
        return {"headerName": "", "cellRenderer": "Links", "cellDataType": False} | fixed
    header = name.replace("_", " ")
    column: dict[str, Any] = {"headerName": HEADERS.get(name, header[:1].upper() + header[1:])}
    column["minWidth"] = least = max(84, 28 + 8 * max(map(len, header.split(" "))))
    if pd.api.types.is_numeric_dtype(values) and not pd.api.types.is_bool_dtype(values):
        formatter = {"function": "readable(params.value)"}
        return column | {
            "type": "rightAligned",
            "cellDataType": "number",
            "valueFormatter": formatter,
        }
    column["cellDataType"] = "text"
    letters = min(max((len(str(value)) for value in values.head(50)), default=0), 48)
    if name in GENE_COLUMNS:
        return column | {"cellRenderer": "Gene", "minWidth": max(100, 24 + 7 * min(letters, 24))}
    if name in CONDITION_COLUMNS:
        return column | {
            "cellRenderer": "Condition",
            "minWidth": 104,
            "cellRendererParams": {"colours": view.colours},
        }
    width = max(least, min(24 + 8 * letters, 150))
    sized: dict[str, Any] = {"flex": max(1, letters / 12), "minWidth": width}
    if name.endswith("genes") or name.startswith("partners"):
        sized["cellRenderer"] = "Genes"
    return column | sized | {"tooltipValueGetter": {"function": "longText(params.value)"}}
