"""The journey, a page a step. A page is a module here with a function `layout(view)`."""

from dataclasses import dataclass

from dashboard.state import KEYS


@dataclass(frozen=True)
class Page:
    title: str
    question: str


PAGES = {
    "data": Page("Data", "What did I load, and which samples form which conditions?"),
    "modules": Page("Modules", "Which genes move together, and which modules follow my traits?"),
    "learn": Page("Learn", "Which method and parameters, and can I trust the run?"),
    "network": Page("Network", "What does a condition look like, and who neighbours my gene?"),
    "compare": Page(
        "Compare", "Do the conditions differ, and in which modules, pathways and genes?"
    ),
    "hubs": Page("Hubs", "Which genes are central, and where does that change?"),
    "propagate": Page("Propagate", "What lies close to my genes, and in which pathways?"),
    "validate": Page("Validate", "Does it hold in a second cohort, and look like biology?"),
    "export": Page("Export", "How do I take this run to a paper, to Cytoscape or to a colleague?"),
}
FIRST_PAGE = KEYS["page"].default
