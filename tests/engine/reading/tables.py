"""A small matrix and its sheet, which the tests of reading save in many ways."""

import numpy as np
import pandas as pd

GENES = ["TP53", "ESR1", "EGFR", "BRCA1", "MYC", "GATA3"]
SAMPLES = ["1-a", "2-b", "Zoë", "S4", "S5"]
CLEAN = pd.DataFrame(
    np.random.default_rng(0).normal(300, 900, (6, 5)).round(2),
    pd.Index(GENES, name="gene"),
    SAMPLES,
)
CLEAN.iloc[1, 2] = np.nan
SHEET = pd.DataFrame(
    {"group": list("AABBB"), "dose": ["1.5", "2", "", "1200.25", "7"]},
    pd.Index(SAMPLES, name="sample"),
)
CSV, TSV, SHEET_CSV = CLEAN.to_csv(), CLEAN.to_csv(sep="\t"), SHEET.to_csv()
HEADER, BODY = CSV.split("\n", 1)
GCT = "#1.2\n6\t5\n" + CLEAN.assign(Description="na")[["Description", *SAMPLES]].to_csv(sep="\t")


def assert_clean(source):
    pd.testing.assert_frame_equal(source.expression, CLEAN)
