import numpy as np
import pytest

import engine
from engine.data.regrouping import as_it_is, regroup
from engine.messages import InputError


@pytest.fixture(scope="module", params=[{}, {"transform": "rank"}, {"covariates": ["plate"]}])
def dataset(request, demo_tables):
    """Counts at uneven depths, whose weights cannot be worked out from the logs."""
    expression, sheet = demo_tables
    rng = np.random.default_rng(0)
    means = 2 ** (expression.iloc[:60] - 4) * rng.lognormal(0, 1, expression.shape[1])
    counts = means.clip(0, 1e9).apply(rng.poisson)
    sheet = sheet[["pam50"]].assign(plate=rng.choice(["a", "b"], len(sheet)))
    return engine.prepare(counts, sheet, by="pam50", **request.param)


def test_an_edit_leaves_the_values_of_other_conditions_as_they_were(dataset):
    same = regroup(dataset, as_it_is(dataset))
    assert (same.genes, same.hierarchy.paths) == (dataset.genes, dataset.hierarchy.paths)
    np.testing.assert_array_equal(same.expression, dataset.expression)
    np.testing.assert_allclose(same.values, dataset.values, atol=1e-9)

    merged = regroup(dataset, as_it_is(dataset).replace({"relabel": [("LumB", "LumA")]}))
    assert merged.hierarchy["LumA"].size > dataset.hierarchy["LumA"].size
    basal = [data.values[data.hierarchy["Basal"].samples] for data in (merged, dataset)]
    np.testing.assert_allclose(*basal, atol=1e-9)
    assert merged.effects == dataset.effects


def test_a_covariate_can_be_added_but_not_taken_back(dataset):
    adjusted = regroup(dataset, as_it_is(dataset).replace({"covariates": ["plate"]}))
    assert adjusted.effects == 1
    with pytest.raises(InputError, match="came with plate regressed out"):
        regroup(adjusted, as_it_is(adjusted).replace({"covariates": []}))
