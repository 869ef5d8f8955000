import re
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[2] / "docs" / "python.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"^```python\n(.*?)^```$", PAGE, re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("number", range(4))
def test_the_example_runs(number, monkeypatch, tmp_path):
    assert len(EXAMPLES) == 4
    monkeypatch.chdir(tmp_path)
    exec(EXAMPLES[number], {})
