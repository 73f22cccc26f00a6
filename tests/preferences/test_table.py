from collections import Counter

import pytest

from fairslate.core.errors import InputError
from fairslate.preferences.comparison import Option
from fairslate.preferences.option_list import read_options
from fairslate.preferences.table import Columns, open_table, read_comparisons
from fairslate.scenarios.readers.options import ReadOptions
from tests.comparisons import write_rows


def read(path, **columns):
    return read_comparisons(open_table(path, Columns(**columns), ReadOptions()), Columns(**columns)).rows


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("compsent19/held-out-data.csv", {"none": 1048, "a": 273, "b": 119}),
        ("college-confidential.csv", {"none": 1517, "a": 598, "b": 544, "equal": 305}),
    ],
)
def test_the_public_sets_are_read_as_they_are(shared, name, counts):
    assert Counter(row.label for row in read(shared / "comparisons" / name)) == counts


def test_labels_in_every_spelling(tmp_path):
    spellings = {
        "BETTER": "a",
        "A < B": "b",
        "3,0": "equal",
        "N/A": "none",
        "0": "none",
        "Coffee": "b",
        "": None,
    }
    rows = read(write_rows(tmp_path / "t.csv", [("Some text", "tea", "coffee", word) for word in spellings]))
    assert [row.label for row in rows] == list(spellings.values())


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (("text", "tea", "coffee", "-1"), r"line 2, column 'label': '-1' is not a label"),
        (("text", "B", "A", "A"), "both a label and an option's name"),
        (("text", "tea"), "`b_column`"),
    ],
)
def test_doubtful_tables_are_refused(tmp_path, row, message):
    with pytest.raises(InputError, match=message):
        read(write_rows(tmp_path / "t.csv", [row]))


def test_columns_can_be_named(tmp_path):
    path = write_rows(tmp_path / "t.csv", [("x", "y", "x beats y", "1")], ("Left", "Right", "Said", "Truth"))
    (row,) = read(path, text="said", a="left", b="right", label="truth")
    assert (row.text, row.a.name, row.b.name, row.label) == ("x beats y", "x", "y", "a")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("o.csv", "option,aliases\nC++,cpp | cxx\nNo,\n"),
        ("o.csv", "\ufeffAlias 1;Name;Alias 2\r\ncpp;C++;cxx\r\n;No;\r\n"),
        ("o.txt", 'name\taliases\nC++\t"cpp, cxx"\nNo\t\n'),
        ("o.txt", "# The options\nC++: cpp, cxx\n\nNo\n"),
        ("o.txt", "C++ | cpp | cxx\nNo"),
        ("o.json", '{"C++": ["cpp", "cxx"], "No": []}'),
        ("o.json", '{"options": [{"name": "C++", "aliases": ["cpp", "cxx"]}, "No"]}'),
        ("o.toml", '[[option]]\nname = "C++"\naliases = ["cpp", "cxx"]\n[[option]]\nname = "No"'),
        ("o.yaml", "C++: [cpp, cxx]\nNo:\n"),
    ],
)
def test_options_in_every_form(tmp_path, name, content):
    (tmp_path / name).write_text(content, encoding="utf-8")
    assert read_options(tmp_path / name) == (Option("C++", ("cpp", "cxx")), Option("No"))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("o.txt", "Tram: rail\nTrain: Rail", "'Rail' names both option 1"),
        ("o.txt", "Tram", "from 2 to"),
        ("o.json", "{", "not valid JSON"),
        ("o.json", '{"a": [["b"]], "c": []}', "option 1: expected"),
        ("o.csv", "option,nicknames\nTram,rail\nBus,coach", "no column called 'aliases'"),
    ],
)
def test_faulty_options_are_refused(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        read_options(tmp_path / name)
