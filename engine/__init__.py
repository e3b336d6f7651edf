"""Learn one gene network per condition from expression data.

>>> import engine
>>> result = engine.learn(engine.demo(top_genes=200))
>>> edges = result.edges()
"""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

_PUBLIC = {
    "prepare": "api",
    "demo": "api",
    "learn": "api",
    "compare": "analysis.comparing.differences",
    "centralities": "analysis.ranking.centrality",
    "top_hubs": "analysis.ranking.hubs",
    "propagate": "analysis.propagating.propagation",
    "gene_sets": "api",
    "enrich_lists": "analysis.enriching.enrichment",
    "disease_neighbourhoods": "analysis.propagating.disease",
    "known_overlap": "analysis.validating.interactions",
    "save": "results.storage",
    "load": "results.storage",
    "METHODS": "methods",
    "Context": "execution",
    "Cancelled": "execution",
    "InputError": "messages",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command line starts without NumPy."""
    if name not in _PUBLIC:
        raise AttributeError(f"module 'engine' has no attribute '{name}'")
    return getattr(import_module(f"engine.{_PUBLIC[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_PUBLIC)
