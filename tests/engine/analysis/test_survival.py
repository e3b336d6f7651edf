from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from scipy import stats

from engine.analysis.ranking.survival import hub_survival, survival_association
from engine.api import prepare
from engine.data.parameters import Preparation
from engine.data.survival import Survival, cox, likely_columns, read_survival
from engine.messages import InputError
from engine.results.result import Result
from engine.settings import Settings
from tests.engine.analysis.builders import network_of, random_pairs

STORED = Path(__file__).parents[2] / "oracles" / "survival.tsv"


@pytest.mark.parametrize("unit", [1, 365])
def test_cox_matches_r(demo, unit):
    expected = pd.read_csv(STORED, sep="\t").query(f"unit == {unit}")
    days = read_survival(demo.sheet, demo.subjects, "survival_days", "died", [])
    fits = cox(demo.expression, Survival(days.means, days.time // unit, days.event))
    columns = [demo.position[gene] for gene in expected["gene"]]
    assert len(columns) > 40
    assert np.allclose(fits.log_hazard_ratio[columns], expected["log_hazard_ratio"], atol=1e-6)
    assert np.allclose(fits.p_value[columns], expected["p_value"], rtol=1e-5)


@given(st.integers(0, 1000), st.integers(10, 300))
def test_cox_survives_constant_perfect_and_outlying_genes(seed, samples):
    random = np.random.default_rng(seed)
    time = random.exponential(size=samples)
    survival = Survival(np.eye(samples), time, np.arange(samples) < 8)
    lone = np.eye(samples)[[time.argmin(), time.argmax()]]
    noise = random.standard_cauchy(samples)
    fits = cox(np.column_stack([np.ones(samples), -time, noise, 5 - 3 * noise, *lone]), survival)
    assert np.isfinite([fits.log_hazard_ratio, fits.p_value]).all()
    assert (fits.log_hazard_ratio[0], fits.p_value[0]) == (0, 1)
    assert fits.log_hazard_ratio[1] > 0
    assert fits.p_value[1] < 0.01
    assert fits.p_value[2] == pytest.approx(fits.p_value[3])


def test_follow_up_is_read_in_common_spellings_or_refused():
    sheet = pd.DataFrame(
        {
            "OS_MONTHS": ["1", "2,5", "3", "4", "5", "6", "", "-1"],
            "OS_STATUS": ["1:DECEASED", "Dead", "TRUE", "1", "yes", "Alive", "1", "0"],
            "stage": list("12121212"),
            "none": ["0"] * 8,
        }
    )
    assert likely_columns(sheet, Preparation()) == ("OS_MONTHS", "OS_STATUS")
    notes = []
    survival = read_survival(sheet, np.arange(8), "os_months", "os_status", notes)
    assert survival.time.tolist() == [1, 2.5, 3, 4, 5, 6]
    assert survival.event.tolist() == [True] * 5 + [False]
    assert notes[0].names == (6, 7)
    for time, event, message in [
        ("OS_STATUS", "OS_STATUS", "must hold times"),
        ("OS_MONTHS", "stage", "1 for an event"),
        ("OS_MONTHS", "none", "at least 5 events"),
    ]:
        with pytest.raises(InputError, match=message):
            read_survival(sheet, np.arange(8), time, event, [])


def test_degree_against_survival_is_spearmans_correlation(small_demo):
    network = network_of(random_pairs(150, 300, 0))
    result = Result("test", Settings(), small_demo, {"all": network})
    association = survival_association(small_demo, "survival_days", "died", "Luminal")
    expected = stats.spearmanr(network.degrees(150), -np.log(association.table["p_value"]))
    assert hub_survival(result, among="Luminal", measure="degree").spearman["all"] == pytest.approx(
        expected.statistic
    )


def test_the_columns_that_chose_the_genes_are_the_default(demo_tables):
    expression, sheet = demo_tables
    sheet = sheet.assign(relapse_at=sheet["survival_days"] / 2)
    dataset = prepare(expression[:20], sheet, survival_time="relapse_at")
    result = Result("test", Settings(), dataset, {"all": network_of(random_pairs(20, 60, 0))})
    assert hub_survival(result, measure="degree").notes[-1].text.startswith("By 'relapse_at'")
