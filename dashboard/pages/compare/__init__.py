"""Compare: whether conditions differ, and in which modules, pathways, genes and edges."""

from dash.development.base_component import Component

from dashboard.components.tabs import tabbed
from dashboard.pages.compare import differences, findings, genes, partition, sides, similarity
from dashboard.view import Empty, View

_tabs = tabbed(
    "compare",
    {
        "findings": ("Findings", findings.layout),
        "pathways": ("Pathways", findings.pathways_layout),
        "genes": ("Genes", genes.layout),
        "differences": ("Edges", differences.layout),
        "sides": ("Side by side", sides.layout),
        "partition": ("Edge overlap (untested)", partition.layout),
        "similarity": ("Similarity of networks", similarity.layout),
    },
)


def layout(view: View) -> list[Component]:
    if len(view.result.dataset.hierarchy) < 2:
        raise Empty("All samples form one condition. Group them by a column of the sheet.", "data")
    return _tabs(view)
