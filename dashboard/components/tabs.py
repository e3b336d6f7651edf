"""Pages that show one of several views of a run at a time."""

from collections.abc import Callable, Mapping

from dash.development.base_component import Component

from dashboard.components.blocks import toolbar
from dashboard.components.controls import segments
from dashboard.components.panels import content
from dashboard.view import View

Layout = Callable[[View], list[Component]]


def tabbed(page: str, views: Mapping[str, tuple[str, Layout]], needs: str = "learned") -> Layout:
    """The layout of a page. Each view has a name in the URL, a title and a layout."""
    titles = {name: title for name, (title, _) in views.items()}

    def tabs(view: View) -> Component:
        return toolbar(segments("tab", "View", titles, view.choice("tab", views)))

    def body(view: View) -> list[Component]:
        return views[view.choice("tab", views)][1](view)

    panels = [content(f"{page}-tabs")(tabs), content(f"{page}-body")(body)]

    def layout(view: View) -> list[Component]:
        getattr(view, needs)  # Without the run or the dataset, the whole page says what to do.
        return [panel(view) for panel in panels]

    return layout
