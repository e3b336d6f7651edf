"""The package as a notebook meets it."""

import inspect
from dataclasses import is_dataclass
from types import SimpleNamespace
from typing import get_type_hints

import networkx
import numpy as np
import pandas as pd
import pytest

import engine

FUNCTIONS = [name for name in engine.__all__ if inspect.isfunction(getattr(engine, name))]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_help_describes_every_argument_and_the_result_prints_briefly(name):
    function = getattr(engine, name)
    parameters = inspect.signature(function).parameters
    assert not [p for p in parameters if f"\n    {p}: " not in function.__doc__]
    if is_dataclass(returned := get_type_hints(function)["return"]):
        holds_arrays = any(
            word in str(returned.__annotations__) for word in ("DataFrame", "ndarray")
        )
        assert not (holds_arrays and hasattr(returned.__repr__, "__wrapped__")), "Use @record."


def test_help_shows_each_methods_options():
    for method in engine.METHODS.values():
        for name, field in method.parameters.model_fields.items():
            assert f"{name}={field.default!r}" in engine.learn.__doc__
            assert field.description in engine.learn.__doc__


def test_reprs_are_a_few_lines(shine):
    context = engine.Context()
    dataset, spread = shine.dataset, engine.propagate(shine, "ESR1")
    shown = [shine, shine.modules, shine.networks["LumA"], spread, engine.enrich(shine), context]
    shown += [
        dataset,
        dataset.notes,
        dataset.hierarchy,
        dataset.hierarchy.root,
        engine.simulation(),
    ]
    shown += [engine.communities(shine, "LumA", context=context), engine.partition(shine, ["LumA"])]
    assert max(len(repr(value)) for value in shown) < 600
    assert "150 genes in 644 samples" in repr(dataset)


def test_a_string_is_one_name_and_a_path_is_a_list(shine, tmp_path):
    spread = engine.propagate(shine, "ESR1", "LumA")
    assert (spread.seeds, list(spread.scores)) == (("ESR1",), ["LumA"])
    (tmp_path / "seeds.txt").write_text("ESR1\nPGR\n")
    assert engine.propagate(shine, tmp_path / "seeds.txt").seeds == ("ESR1", "PGR")


def test_the_seed_decides_what_is_random(shine):
    def p_values(seed):
        return engine.propagate(shine, "ESR1", "LumA", seed=seed).p_values

    assert p_values(1).equals(p_values(1))
    assert not p_values(1).equals(p_values(2))


def test_files_frames_and_anndata_give_one_dataset(demo_tables, tmp_path):
    expression, sheet = demo_tables[0][:30], demo_tables[1]
    expression.to_csv(matrix_file := tmp_path / "matrix.csv")
    sheet.to_csv(sheet_file := tmp_path / "sheet.csv")
    annotated = SimpleNamespace(
        shape=expression.T.shape,
        obs=sheet.astype({"pam50": "category"}),
        var=pd.DataFrame(index=expression.index),
        var_names=expression.index,
        layers={},
        to_df=lambda _: expression.T,
    )
    expected = engine.prepare(matrix_file, sheet_file, by="pam50")
    for given in [
        (expression, sheet),
        (expression, sheet_file),
        (matrix_file, sheet),
        (annotated,),
    ]:
        dataset = engine.prepare(*given, by="pam50")
        assert (dataset.genes, dataset.hierarchy.paths) == (
            expected.genes,
            expected.hierarchy.paths,
        )
        assert np.allclose(dataset.values, expected.values)
    with pytest.raises(engine.InputError, match="no 'counts'"):
        engine.prepare(annotated, layer="counts")
    with pytest.raises(engine.InputError, match="a data frame of genes"):
        engine.prepare(expression.to_numpy())


def test_settings_take_paths_and_bare_names(demo_tables, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    expression, sheet = demo_tables[0][:20], demo_tables[1]
    probes = [f"{number}_at" for number in range(1000, 1020)]
    table = pd.DataFrame({"Probe Set ID": probes, "Gene Symbol": expression.index})
    table.to_csv("x.chip", sep="\t", index=False)
    (tmp_path / "kept.txt").write_text("\n".join(expression.index[:12]))
    settings = {"id_table": "x.chip", "keep_genes": "kept.txt", "where": "age>=50"}
    dataset = engine.prepare(expression.set_axis(probes), sheet, **settings)
    assert dataset.genes == tuple(sorted(expression.index[:12]))
    assert len(dataset.sheet) == (sheet["age"] >= 50).sum()
    assert engine.learn(dataset, known="biogrid").parameters.known


def test_a_network_comes_out_alike_in_every_form(shine):
    edges = shine.edges("LumA")
    expected = {frozenset(row[1:3]): row.partial_correlation for row in edges.itertuples(False)}
    graph, matrix = shine.to_networkx("LumA"), shine.to_sparse("LumA")
    assert len(expected) > 100
    assert {frozenset(ends): r for *ends, r in graph.edges(data="partial_correlation")} == expected
    dense = networkx.to_numpy_array(graph, shine.genes, weight="partial_correlation")
    assert np.array_equal(matrix.toarray(), dense)
    other = shine.to_igraph("LumA")
    assert tuple(other.vs["name"]) == shine.genes
    assert np.array_equal(other.get_adjacency(attribute="partial_correlation").data, dense)
    genes, modules = shine.gene_table(), shine.module_table()
    assert genes["degree_LumA"].to_dict() == dict(graph.degree)
    assert modules.set_index("gene").equals(genes.loc[modules["gene"], ["module", "membership"]])
