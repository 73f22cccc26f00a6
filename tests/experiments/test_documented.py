import re
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize(
    "code",
    [
        code
        for page in ("worlds", "sweeps", "extending")
        for code in re.findall(r"```python\n(.*?)```", (DOCS / f"{page}.md").read_text("utf-8"), re.S)
    ],
    ids=lambda code: "example",
)
def test_the_examples_print_what_they_show(code, capsys):
    exec(code, {})
    printed = capsys.readouterr().out
    assert printed and all(line in printed for line in re.findall(r"^# (.*)$", code, re.M))
