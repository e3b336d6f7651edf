import pytest

from engine.data.parameters import Reading
from engine.reading.source import read_source


@pytest.fixture
def read(tmp_path):
    def read(expression, sheet=None, **reading):
        paths = []
        for name, content in [("matrix.txt", expression), ("sheet.txt", sheet)]:
            if isinstance(content, str | bytes):
                (tmp_path / name).write_bytes(
                    content.encode() if isinstance(content, str) else content
                )
                content = tmp_path / name
            paths.append(content)
        return read_source(*paths, Reading(**reading))

    return read
