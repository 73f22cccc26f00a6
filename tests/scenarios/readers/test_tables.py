import math
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairslate import InputError
from fairslate.scenarios.readers.options import ReadOptions
from fairslate.scenarios.readers.tables import arrow, delimited, parse_number, read_table
from fairslate.scenarios.readers.tables.cells import tidy
from tests.inputs import csv_text, save, save_xlsx


@pytest.fixture
def read(tmp_path):
    def reader(data, **options):
        (tmp_path / "t.csv").write_bytes(data if isinstance(data, bytes) else data.encode())
        return read_table(tmp_path / "t.csv", ReadOptions(**options))

    return reader


def rows_of(table):
    return [list(row) for row in zip(*map(table.texts, range(len(table.header))), strict=True)]


cells = st.text(st.sampled_from("ab ,;\t\n\"'é中|=1"), min_size=1, max_size=8).map(tidy).filter(bool)


@given(st.lists(st.lists(cells, min_size=3, max_size=3), min_size=1, max_size=6), st.sampled_from(",;\t"))
def test_writing_then_reading_loses_nothing(tmp_path, rows, delimiter):
    file = save(tmp_path / "t.csv", [["who", "what", "why"], *rows], delimiter=delimiter)
    assert rows_of(read_table(file, expect=["who", "what"])) == rows


def test_rows_stay_aligned_across_chunks(read, monkeypatch):
    monkeypatch.setattr("fairslate.scenarios.readers.tables.body._CHUNK_CELLS", 10)
    rows = [[f"p{i % 7}", str(i)] for i in range(200)]
    table = read(csv_text([["who", "n"], *rows]))
    assert rows_of(table) == rows
    assert table.labels(0).values == [f"p{i}" for i in range(7)]
    assert table.numbers(1).tolist() == list(range(200))


@pytest.mark.parametrize("seed", range(12))
def test_reading_in_blocks_gives_what_the_csv_module_does(read, monkeypatch, seed):
    rng = random.Random(seed)
    usual = ["", "1", "-1", " x ", "12345678", "123456789", "a longer cell" * 3, '"quoted"', '""', "café\xa0"]
    odd = [
        [],
        ["short"],
        ["1", "2", '"a,b"'],
        ["1", '"two\nlines"', "3"],
        ['"a""b"', ' "c"', 'd"e'],
        ["x" * 300, "", ""],
    ]
    rows = [rng.choices(usual, k=3) for _ in range(400)]
    rows[rng.randrange(130, 400)] = odd[seed % len(odd)]
    text = rng.choice(["\n", "\r\n"]).join(map(",".join, [["a", "b", "c"], *rows])) + rng.choice(["", "\n"])
    data = text.encode(rng.choice(["utf-8", "utf-8-sig", "cp1252"]))
    slow, split = read(data), []
    monkeypatch.setattr(delimited, "_LARGE", 300)
    monkeypatch.setattr(arrow, "BLOCK_BYTES", 1000)
    monkeypatch.setattr(arrow, "_NARROW", rng.choice([2, 16]))
    monkeypatch.setattr(arrow, "_MANY_WORDS", rng.choice([0, 1000]))
    monkeypatch.setattr(arrow, "_tidy", lambda words, real=arrow._tidy: split.append(1) or real(words))
    fast = read(data)
    assert split or seed % len(odd) == 4
    assert (rows_of(fast), fast.lines.tolist(), fast.notes) == (
        rows_of(slow),
        slow.lines.tolist(),
        slow.notes,
    )


def test_errors_name_the_line_on_which_the_row_starts(read):
    table = read('Title\n\na,b\n1,"two\nlines"\n\nx,y\n')
    with pytest.raises(InputError, match=r"t.csv, line 7, column 'a': 'x' is not a plain number"):
        table.numbers(0)
    assert "title" in table.notes[0]


@pytest.mark.parametrize(
    ("cell", "number"),
    [("+1", 1), ("−1", -1), ("'-1", -1), ("1,50", 1.5), ("1.234,5", 1234.5), ("1 000", 1000), ("1E+00", 1)]
    + [(cell, None) for cell in ("1,234", "inf", "1e999", "1_0", "", "1.2.3")],
)
def test_numbers(cell, number):
    assert parse_number(cell) == number


def test_empty_numbers_are_nan(read):
    assert math.isnan(read("a,b\nNA,x\n1,y\n").numbers(0)[0])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"a,b\n1,2\n1,2,3\n4,5\n6,7\n", "line 3 has 3 cells.*`delimiter`"),
        (b'a,b\n1,"never closed\n2,3\n', "line 2: a quotation mark"),
        (b"\n \n", "is empty"),
        (b"<!DOCTYPE html><html>", "web page"),
        (b"\xd0\xcf\x11\xe0\xa1", "not a readable workbook"),
        (b'{"a": 1}\n{"a": \n', "line 2 is not valid JSON"),
        (b'{"a": 1}\n[1]\n', "record 2 is not an object"),
    ],
)
def test_unclear_files_name_the_cause(read, data, message):
    with pytest.raises(InputError, match=message):
        read(data)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Die Straße ist zu eng für Räder", "cp1252"),
        ("Więcej ścieżek rowerowych w mieście", "cp1250"),
        ("Больше парков в городе", "cp1251"),
        ("城市需要更多的公園", "big5"),
        ("Café", "utf-8-sig"),
    ],
)
def test_code_pages_are_detected_or_named(read, text, encoding):
    data = f"a,b\n1,{text}\n".encode(encoding)
    for table in (read(data), read(data, encoding=encoding)):
        assert (table.header, table.texts(1)) == (("a", "b"), [text])


def test_options_settle_what_is_unclear(read):
    assert read("a,b\n1,Привет\n".encode("cp1251"), encoding="cp1251").texts(1) == ["Привет"]
    assert read("a:b\n1:2\n", delimiter=":").header == ("a", "b")
    assert read("x,y\na,b\n1,2\n", header_row=2).header == ("a", "b")


def test_excels_separator_line(read):
    assert rows_of(read("sep=;\na;b\n1,5;2\n")) == [["1,5", "2"]]


def test_unquoted_tab_separated_text_keeps_its_quotes(read):
    assert read('a\tb\n1\t"The EU" is big\n').texts(1) == ['"The EU" is big']


def test_one_column_of_sentences_is_not_split_at_commas(read):
    assert read("Ideas\nBuses, trams\nParks, pools\n").texts(0) == ["Buses, trams", "Parks, pools"]


def test_rows_that_are_skipped_or_padded_are_noted(read):
    table = read("a,b,c\nx,1,2\na,b,c\ny,3\nz,4,5\nTotal,8,7\n")
    assert rows_of(table) == [["x", "1", "2"], ["y", "3", ""], ["z", "4", "5"]]
    assert all(word in " ".join(table.notes) for word in ("fewer cells", "repeat of the header", "'Total'"))


def test_two_different_columns_of_one_name_are_an_error(read):
    with pytest.raises(InputError, match="columns 1 and 2 are both called"):
        read("vote,Vote\n1,0\n").find("vote")


def test_sheets(tmp_path):
    rows = [["a", "b"], [1, 2]]
    with_notes = read_table(save_xlsx(tmp_path / "one.xlsx", [["Read me"]], Data=rows))
    assert (with_notes.sheet, rows_of(with_notes)) == ("Data", [["1", "2"]])
    both = save_xlsx(tmp_path / "two.xlsx", rows, Later=[["a", "b"], [3, 4]])
    with pytest.raises(InputError, match=r"`sheet` one of: 'Sheet', 'Later'"):
        read_table(both)
    assert rows_of(read_table(both, ReadOptions(sheet="later"))) == [["3", "4"]]


def test_a_formula_that_was_never_calculated_is_not_taken_for_an_empty_cell(tmp_path):
    with pytest.raises(InputError, match=r"cell B2.*formula"):
        read_table(save_xlsx(tmp_path / "t.xlsx", [["a", "b"], [1, "=A2"]]))
