"""Write the reading tests' tables as workbook.xls, .xlsb and .ods.

It needs LibreOffice and pyxlsbwriter. Run: python -m tests.oracles.workbook
"""

import subprocess
import tempfile
from pathlib import Path

import pandas as pd
from pyxlsbwriter import XlsbWriter

from tests.engine.reading.tables import CLEAN, SHEET

HERE = Path(__file__).parent
TABS = {"Values": CLEAN, "Samples": SHEET}

with tempfile.TemporaryDirectory() as folder:
    with pd.ExcelWriter(xlsx := Path(folder, "workbook.xlsx")) as book:
        for name, table in TABS.items():
            table.to_excel(book, sheet_name=name)
    for ending in ("xls", "ods"):
        convert = ["soffice", "--headless", "--convert-to", ending, "--outdir", HERE, xlsx]
        subprocess.run(convert, check=True)

with XlsbWriter(str(HERE / "workbook.xlsb")) as book:
    for name, table in TABS.items():
        cells = table.astype(object).where(table.notna(), None).reset_index()
        book.add_sheet(name)
        book.write_sheet([list(cells), *cells.to_numpy().tolist()])
