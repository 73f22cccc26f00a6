import csv

import pytest

from fairslate.core.errors import InputError
from fairslate.core.files import staged_folder, write_csv
from fairslate.core.text import printable


def contents(folder):
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*") if path.is_file()}


def test_a_failure_changes_nothing(tmp_path):
    (tmp_path / "a").write_text("old")
    for folder in tmp_path, tmp_path / "new":
        with pytest.raises(KeyboardInterrupt), staged_folder(folder) as scratch:
            (scratch / "a").write_text("new")
            raise KeyboardInterrupt
    assert [path.name for path in tmp_path.iterdir()] == ["a"]
    assert contents(tmp_path) == {"a": "old"}


def test_an_obstacle_is_found_before_any_file_is_replaced(tmp_path):
    (tmp_path / "a").write_text("old")
    (tmp_path / "b").mkdir()
    with pytest.raises(InputError, match="is a folder"), staged_folder(tmp_path) as scratch:
        (scratch / "a").write_text("new")
        (scratch / "b").write_text("new")
    assert contents(tmp_path) == {"a": "old"}


def test_success_keeps_the_users_files_and_drops_stale_ones(tmp_path):
    for name in "a", "mine", "optional":
        (tmp_path / name).write_text("old")
    with staged_folder(tmp_path, stale=["optional", "a"]) as scratch:
        (scratch / "a").write_text("new")
    assert contents(tmp_path) == {"a": "new", "mine": "old"}


def test_no_cell_is_a_formula(tmp_path):
    write_csv(tmp_path / "t.csv", ["=h"], [["=1+1"], [" @SUM(A1)"], ["-2+3"], ["-2"], [-2], ["a = b"]])
    with (tmp_path / "t.csv").open() as file:
        cells = [row[0] for row in csv.reader(file)]
    assert cells == ["'=h", "'=1+1", "' @SUM(A1)", "'-2+3", "-2", "-2", "a = b"]


def test_terminal_escapes_are_removed():
    assert printable("a\x1b[2J\x9bb\u202ec\n中文") == "a[2Jbc\n中文"
