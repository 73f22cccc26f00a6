"""A file as people really save it gives the same result as a clean one."""

import zipfile

import pandas as pd
import pytest

from fairslate import load
from tests.inputs import BALLOTS, POLIS, RESAVES, TABLES, content, save, save_polis


@pytest.mark.parametrize("way", RESAVES)
@pytest.mark.parametrize("shape", TABLES)
def test_tables(tmp_path, shape, way):
    clean = load(save(tmp_path / "clean.csv", TABLES[shape]))
    assert content(load(RESAVES[way](tmp_path / "again", TABLES[shape]))) == content(clean)


@pytest.mark.parametrize("way", RESAVES)
@pytest.mark.parametrize("votes", ["votes", "participants-votes"])
def test_polis_exports(tmp_path, votes, way):
    clean = load(save_polis(tmp_path / "clean"))
    (tmp_path / "again").mkdir()
    for name in ("comments", votes):
        RESAVES[way](tmp_path / "again" / name, POLIS[name])
    assert content(load(tmp_path / "again")) == content(clean)


@pytest.mark.parametrize("way", RESAVES)
def test_folders_of_ratings_and_responses(tmp_path, way):
    (tmp_path / "again").mkdir()
    for name, shape in (("ratings", "ratings"), ("responses", "text")):
        save(tmp_path / "clean" / f"{name}.csv", TABLES[shape])
        RESAVES[way](tmp_path / "again" / name, TABLES[shape])
    assert content(load(tmp_path / "again")) == content(load(tmp_path / "clean"))


@pytest.mark.parametrize("shape", TABLES)
@pytest.mark.parametrize("indexed", [False, True])
def test_data_frames(tmp_path, shape, indexed):
    rows = TABLES[shape]
    frame = pd.DataFrame(rows[1:], columns=rows[0])
    frame = frame.set_index("participant") if indexed and "participant" in frame else frame
    assert content(load(frame)) == content(load(save(tmp_path / "clean.csv", rows)))


BALLOT_RESAVES = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n\n")).encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "spaces": lambda text: text.replace(",", ", ").replace("\n", " \n").encode(),
    "title": lambda text: ("# Our vote\n" + text).encode(),
    "1.0": lambda text: text.replace("[2, 1,", "[2.0, 1.0,").replace("\n2: ", "\n2.0: ").encode(),
    "tabs": lambda text: text.replace(";", "\t").encode(),
    "padded by a spreadsheet": lambda text: (text.replace("\n", ";;\n") if "META" in text else text).encode(),
}


@pytest.mark.parametrize("way", BALLOT_RESAVES)
@pytest.mark.parametrize("name", BALLOTS)
def test_ballots_even_under_another_name(tmp_path, name, way):
    (tmp_path / name).write_text(BALLOTS[name], encoding="utf-8")
    (tmp_path / "again.txt").write_bytes(BALLOT_RESAVES[way](BALLOTS[name]))
    again = load(tmp_path / "again.txt")
    assert content(again) == content(load(tmp_path / name))
    assert "Café vote" in again.source.title + again.source.description


def test_a_zip_with_a_folder_prefixes_and_resource_forks(tmp_path):
    folder = save_polis(tmp_path / "clean")
    with zipfile.ZipFile(tmp_path / "export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for file in folder.iterdir():
            archive.write(file, f"export/2024-01-31-7wmv-{file.name}")
            archive.writestr(f"__MACOSX/export/._{file.name}", b"\0\5\26")
    assert content(load(tmp_path / "export.zip")) == content(load(folder))
