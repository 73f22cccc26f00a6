import zipfile

import pytest

from fairslate import InputError, load
from tests.inputs import BALLOTS, TABLES, save, save_polis, save_xlsx


def written(path, text):
    path.write_text(text, encoding="utf-8")
    return path


def zipped(folder, padding=0):
    with zipfile.ZipFile(folder / "export.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for file in save_polis(folder / "export").iterdir():
            archive.write(file, file.name)
        archive.writestr("padding.bin", bytes(padding))
    return folder / "export.zip"


PADDED = [["text"], *[["A long answer. " * 5000]] * 15]
CASES = [
    ("file_mb", 1, lambda folder: save(folder / "t.csv", PADDED)),
    ("file_mb", 1, lambda folder: zipped(folder, 2_000_000)),
    ("ballot_mb", 1, lambda folder: written(folder / "a.abc.yaml", "profile: [[0]]\n#" + "x" * 1_000_000)),
    ("lines", 5, lambda folder: save(folder / "t.csv", TABLES["long"])),
    ("lines", 5, lambda folder: save_xlsx(folder / "t.xlsx", TABLES["long"])),
    ("participants", 3, lambda folder: save(folder / "t.csv", TABLES["text"])),
    ("participants", 3, save_polis),
    ("participants", 3, lambda folder: written(folder / "a.cat", BALLOTS["a.cat"])),
    ("statements", 2, lambda folder: save(folder / "t.csv", TABLES["wide"])),
    ("statements", 3, lambda folder: written(folder / "a.abc.yaml", BALLOTS["a.abc.yaml"])),
    ("cells", 8, lambda folder: written(folder / "a.pb", BALLOTS["a.pb"])),
    ("text_length", 30, save_polis),
    ("text_length", 30, lambda folder: save(folder / "t.csv", TABLES["wide"])),
    ("zip_members", 2, zipped),
    ("zip_ratio", 100, lambda folder: zipped(folder, 51_000_000)),
]


@pytest.mark.parametrize(("name", "low", "make"), CASES, ids=[case[0] for case in CASES])
def test_each_limit_refuses_and_can_be_raised(tmp_path, name, low, make):
    source = make(tmp_path)
    with pytest.raises(InputError, match=f"limits=..{name}"):
        load(source, limits={name: low})
    assert load(source, limits=[f"{name}=1,000,000"]).n


LAUGHS = "a0: &a0 [0, 0]\n" + "".join(
    f"a{i + 1}: &a{i + 1} [{', '.join([f'*a{i}'] * 9)}]\n" for i in range(15)
)


@pytest.mark.parametrize(
    ("name", "text", "limit"),
    [
        ("a.abc.yaml", LAUGHS + "profile: *a15", "a candidate of voter 0"),
        ("a.abc.yaml", "profile: " + "[" * 100_000, "not valid YAML"),
        ("a.abc.yaml", "profile: [[0]]\nvoter_weights: [1e30]", "participants"),
        ("a.abc.yaml", "profile: [[999999999999]]", "statements"),
        ("a.cat", "# NUMBER CATEGORIES: 1\n999999999999: 1\n", "participants"),
        ("a.cat", "1: 999999999999\n", "statements"),
        ("t.csv", "a,b\n1," + "x" * 300_000, "text_length"),
    ],
    ids=lambda value: value[:12],
)
def test_small_files_that_stand_for_huge_ones(tmp_path, name, text, limit):
    with pytest.raises(InputError, match=limit if " " in limit else f"limits=..{limit}"):
        load(written(tmp_path / name, text))


@pytest.mark.parametrize("given", ["rows=5", "lines", "lines=0", "lines=many"])
def test_mistyped_limits(tmp_path, given):
    with pytest.raises(InputError, match="limit"):
        load(save_polis(tmp_path), limits=[given])
