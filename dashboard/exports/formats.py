"""The files that a run can become."""

import io
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from dashboard.exports.report import report
from dashboard.store.memory import open_atlas
from engine import RunSummary, describe_tests, summarise_run
from engine.results import exports
from engine.results.archive import SUFFIX
from engine.results.result import Result
from engine.results.storage import save_archive


@dataclass(frozen=True)
class Format:
    """`write(result, network)` takes one network's name, or None for all. The report has none."""

    title: str
    suffix: str
    write: Callable[[Result, Any], bytes] | None
    whole_run: bool = False


def _placed(write: Callable[..., bytes]) -> Callable[[Result, str | None], bytes]:
    return lambda result, network: write(result, open_atlas(result).places, network)


def _archive(result: Result, _: str | None) -> bytes:
    save_archive(result, file := io.BytesIO())
    return file.getvalue()


FORMATS = {
    "edges": Format("Edges (TSV)", ".tsv", exports.edges_tsv),
    "genes": Format("Genes and positions (TSV)", ".tsv", _placed(exports.genes_tsv)),
    "graphml": Format("GraphML", ".graphml", _placed(exports.graphml)),
    "cx2": Format("CX2 for Cytoscape and NDEx", ".cx2", _placed(exports.cx2)),
    "report": Format("Report (HTML)", ".html", None, True),
    "run": Format("The run as one file", SUFFIX, _archive, True),
}


def export(
    result: Result,
    format_: str,
    network: str | None,
    *,
    with_samples: bool,
    findings: RunSummary | None = None,
) -> bytes:
    """Nothing about any one sample is written unless `with_samples` asks for it."""
    chosen, shown = FORMATS[format_], result
    if with_samples:
        result.dataset.require_samples()
    elif chosen.whole_run:
        shown = replace(result, dataset=result.dataset.without_samples())
    if chosen.write:
        return chosen.write(shown, network)
    return report(shown, findings or summarise_run(result), describe_tests(result)).encode()
