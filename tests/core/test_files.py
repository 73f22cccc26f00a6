import csv

import pytest

from fairslate.core.errors import InputError
from fairslate.core.files import staged_folder, write_csv
from fairslate.core.text import printable


def contents(folder):
    return {
        str(path.relative_to(folder)): path.read_text() for path in folder.rglob("[!.]*") if path.is_file()
    }


def test_a_failure_changes_nothing(tmp_path):
    (tmp_path / "a").write_text("old")
    for folder in tmp_path, tmp_path / "new":
        with pytest.raises(KeyboardInterrupt), staged_folder(folder, "run") as scratch:
            (scratch / "a").write_text("new")
            raise KeyboardInterrupt
    assert [path.name for path in tmp_path.iterdir()] == ["a"]
    assert contents(tmp_path) == {"a": "old"}


def test_an_obstacle_is_found_before_any_file_is_replaced(tmp_path):
    (tmp_path / "a").write_text("old")
    (tmp_path / "b").mkdir()
    with pytest.raises(InputError, match="is a folder"), staged_folder(tmp_path, "run") as scratch:
        (scratch / "a").write_text("new")
        (scratch / "b").write_text("new")
    assert contents(tmp_path) == {"a": "old"}


def write(folder, writer, files, **patterns):
    with staged_folder(folder, writer, **patterns) as scratch:
        for name, text in files.items():
            (scratch / name).write_text(text)


def test_success_keeps_the_users_files_and_drops_stale_ones(tmp_path):
    write(tmp_path, "run", {"a": "old", "optional": "old"})
    (tmp_path / "mine").write_text("old")
    write(tmp_path, "run", {"a": "new"}, stale=["optional", "a", "mine"])
    assert contents(tmp_path) == {"a": "new", "mine": "old"}


def test_changed_files_and_another_commands_are_moved_aside_each_time(tmp_path):
    write(tmp_path, "run", {"a": "1", "optional": "1"})
    write(tmp_path, "predict", {"b": "predicted", "c": "predicted"})
    for name in "a", "optional":
        (tmp_path / name).write_text("edited")
    write(tmp_path, "run", {"a": "2", "b": "2"}, stale=["optional", "c"])
    (tmp_path / "a").write_text("edited again")
    write(tmp_path, "run", {"a": "3"})
    kept = {
        "kept-1/a": "edited",
        "kept-1/optional": "edited",
        "kept-1/b": "predicted",
        "kept-2/a": "edited again",
    }
    assert contents(tmp_path) == {"a": "3", "b": "2", "c": "predicted", **kept}


@pytest.mark.parametrize("manifest", [None, "{", '{"format": 1, "files": 3}', '{"format": 2, "files": {}}'])
def test_without_a_manifest_nothing_is_taken_for_ours(tmp_path, manifest):
    for name in "result.json", "optional", "same":
        (tmp_path / name).write_text("old")
    if manifest:
        (tmp_path / ".fairslate-files.json").write_text(manifest)
    write(tmp_path, "run", {"result.json": "new", "same": "old"}, stale=["optional"])
    kept = {"kept-1/result.json": "old", "kept-1/optional": "old"}
    assert contents(tmp_path) == {"result.json": "new", "same": "old", **kept}


def test_no_cell_is_a_formula(tmp_path):
    write_csv(tmp_path / "t.csv", ["=h"], [["=1+1"], [" @SUM(A1)"], ["-2+3"], ["-2"], [-2], ["a = b"]])
    with (tmp_path / "t.csv").open() as file:
        cells = [row[0] for row in csv.reader(file)]
    assert cells == ["'=h", "'=1+1", "' @SUM(A1)", "'-2+3", "-2", "-2", "a = b"]


def test_terminal_escapes_are_removed():
    assert printable("a\x1b[2J\x9bb\u202ec\n中文") == "a[2Jbc\n中文"
