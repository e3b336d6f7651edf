"""A run's networks as TSV, GraphML and CX2.

Each function takes one `network`'s name, or None for all of them: then a pair has an edge for each
network that holds it, told apart by the attribute `network`. `positions` is genes × 2, in pixels.
Tentative edges are included, and the attribute `tentative` marks them.
"""

import re
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

import numpy as np
import orjson
import pandas as pd

from engine import __version__
from engine.arrays import Floats
from engine.results.result import Result
from engine.results.tables import to_tsv

_GRAPHML_TYPES = {"f": "double", "i": "int", "u": "int", "b": "boolean"}
_CX2_TYPES = _GRAPHML_TYPES | {"i": "integer", "u": "integer"}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")

_SIGNS = [{"v": "positive", "vp": "#8593AB"}, {"v": "negative", "vp": "#E0592A"}]
_DASHED = [{"v": True, "vp": "dashed"}]
_STYLE = {
    "default": {
        "network": {"NETWORK_BACKGROUND_COLOR": "#FFFFFF"},
        "node": {
            "NODE_SHAPE": "ellipse",
            "NODE_WIDTH": 18,
            "NODE_HEIGHT": 18,
            "NODE_BACKGROUND_COLOR": "#8CC5EE",
            "NODE_LABEL_FONT_SIZE": 8,
        },
        "edge": {"EDGE_WIDTH": 1.5},
    },
    "nodeMapping": {
        "NODE_LABEL": {"type": "PASSTHROUGH", "definition": {"attribute": "name", "type": "string"}}
    },
    "edgeMapping": {
        "EDGE_LINE_COLOR": {
            "type": "DISCRETE",
            "definition": {"attribute": "interaction", "type": "string", "map": _SIGNS},
        },
        "EDGE_LINE_STYLE": {
            "type": "DISCRETE",
            "definition": {"attribute": "tentative", "type": "boolean", "map": _DASHED},
        },
    },
}


def edges_tsv(result: Result, network: str | None = None) -> bytes:
    """A row for each edge: `network`, `gene_a`, `gene_b` and the edge's attributes."""
    return to_tsv(result.named(_edges(result, network))).encode()


def genes_tsv(result: Result, positions: Floats, network: str | None = None) -> bytes:
    """A row for each gene, with its module, degrees and position."""
    return to_tsv(_nodes(result, positions, network).rename(columns={"name": "gene"})).encode()


def graphml(result: Result, positions: Floats, network: str | None = None) -> bytes:
    """GraphML, with the genes' names as the nodes' ids and the position as `x` and `y`."""
    nodes, edges = _nodes(result, positions, network), _edges(result, network)
    ids = [_NOT_XML.sub("", gene) for gene in result.genes]
    ends = [{"source": ids[a], "target": ids[b]} for a, b in edges[["a", "b"]].to_numpy()]
    tables = {"graph": _about(result, network), "node": nodes, "edge": _edge_attributes(edges)}
    root = ElementTree.Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    keys: dict[tuple[str, str], str] = {}
    for kind, table in tables.items():
        for name, type_ in _types(table, _GRAPHML_TYPES).items():
            keys[kind, name] = f"d{len(keys)}"
            declared = {"for": kind, "attr.name": _NOT_XML.sub("", name), "attr.type": type_}
            ElementTree.SubElement(root, "key", {"id": keys[kind, name]} | declared)

    def add(parent: Any, kind: str, identities: list[dict[str, str]]) -> None:
        for identity, record in zip(identities, _records(tables[kind]), strict=True):
            element = ElementTree.SubElement(parent, kind, identity)
            for name, value in record.items():
                text = str(value).lower() if isinstance(value, bool) else str(value)
                data = ElementTree.SubElement(element, "data", key=keys[kind, name])
                data.text = _NOT_XML.sub("", text)

    add(root, "graph", [{"edgedefault": "undirected"}])
    add(root[-1], "node", [{"id": id_} for id_ in ids])
    add(root[-1], "edge", ends)
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)


def cx2(result: Result, positions: Floats, network: str | None = None) -> bytes:
    """Cytoscape Exchange, version 2, with a style that labels genes and colours edges by sign."""
    nodes, edges = _nodes(result, positions, network), _edges(result, network)
    tables = {
        "networkAttributes": _about(result, network),
        "nodes": nodes.drop(columns=["x", "y"]),
        "edges": _edge_attributes(edges.assign(tentative=edges.get("tentative", False))),
    }
    declarations = {
        aspect: {name: {"d": type_} for name, type_ in _types(table, _CX2_TYPES).items()}
        for aspect, table in tables.items()
    }
    placed = zip(nodes["x"], nodes["y"], _records(tables["nodes"]), strict=True)
    joined = zip(edges["a"], edges["b"], _records(tables["edges"]), strict=True)
    aspects: dict[str, list[Any]] = {
        "attributeDeclarations": [declarations],
        "networkAttributes": list(_records(tables["networkAttributes"])),
        "nodes": [{"id": at, "x": x, "y": y, "v": v} for at, (x, y, v) in enumerate(placed)],
        "edges": [{"id": at, "s": a, "t": b, "v": v} for at, (a, b, v) in enumerate(joined)],
        "visualProperties": [_STYLE],
        # Cytoscape fits the view only if this is here, and holds no centre and scale of its own.
        "visualEditorProperties": [{"properties": {"nodeSizeLocked": False}}],
    }
    return orjson.dumps(
        [
            {"CXVersion": "2.0", "hasFragments": False},
            {"metaData": [{"name": n, "elementCount": len(e)} for n, e in aspects.items()]},
            *({name: elements} for name, elements in aspects.items()),
            {"status": [{"error": "", "success": True}]},
        ]
    )


def _names(result: Result, network: str | None) -> list[str]:
    return list(result.networks) if network is None else [network]


def _edges(result: Result, network: str | None) -> pd.DataFrame:
    return result.stacked(_names(result, network), tentative=True)


def _about(result: Result, network: str | None) -> pd.DataFrame:
    sizes = (f"{n} ({result.dataset.hierarchy[n].size} samples)" for n in _names(result, network))
    about = {
        "name": network or "All networks",
        "description": f"Learned by condnet {__version__} with {result.method}: {', '.join(sizes)}",
        "method": result.method,
    }
    return pd.DataFrame([about])


def _nodes(result: Result, positions: Floats, network: str | None) -> pd.DataFrame:
    table = result.gene_table().drop(columns="membership", errors="ignore")
    if network is not None:
        table = table.filter(["module"]).assign(degree=result.network(network).degrees(len(table)))
    x, y = np.asarray(positions, dtype=np.float64).T
    return table.rename_axis("name").reset_index().assign(x=x, y=y)


def _edge_attributes(edges: pd.DataFrame) -> pd.DataFrame:
    """`interaction`, the attribute that Cytoscape names edges by, is the sign."""
    sign = np.where(edges["partial_correlation"] < 0, "negative", "positive")
    return edges.drop(columns=["a", "b"]).assign(interaction=sign)


def _types(table: pd.DataFrame, names: dict[str, str]) -> dict[str, str]:
    return {str(name): names.get(dtype.kind, "string") for name, dtype in table.dtypes.items()}


def _records(table: pd.DataFrame) -> Iterator[dict[str, Any]]:
    """Each row's attributes, less those that it lacks."""
    for record in table.to_dict("records"):
        yield {name: value for name, value in record.items() if pd.notna(value)}
