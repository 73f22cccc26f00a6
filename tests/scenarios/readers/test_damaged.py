"""Truncated or scrambled files give a result or an InputError, which is exit status 2."""

import json
import os
import random
import zipfile

import pytest

from fairslate import InputError, load
from fairslate.scenarios.inspection import Inspection
from tests.inputs import BALLOTS, POLIS, TABLES, save, save_jsonl, save_polis, save_xlsx

TRIALS = int(os.environ.get("FAIRSLATE_DAMAGE_TRIALS", "40"))
_PIECES = [
    *(bytes([byte]) for byte in b"\"',;\t\n\r{}[]:#&*-019 .\0\xff\xe9"),
    b"1e9",
    b"99999999999999999999",
    b"\xc2\xb2",
]


def damaged(data, rng):
    for _ in range(rng.choice([1, 1, 2, 5])):
        start, end = sorted(rng.randrange(len(data) + 1) for _ in range(2))
        lines = data.splitlines(keepends=True)
        data = rng.choice(
            [
                data[:end],
                data[start:],
                data[:start] + data[end:],
                data[:end] + data[start:],
                data[:start] + rng.choice(_PIECES) + data[start:],
                data[:start] + rng.choice(_PIECES) + data[start + 1 :],
                data[:start] + rng.randbytes(3) + data[start + 3 :],
                b"".join(rng.sample(lines, len(lines))),
            ]
        )
    return data


def sample(kind, folder):
    """The input to load, and the file in it to damage."""
    if kind in POLIS:
        return save_polis(folder, *{"comments", "participants-votes", kind}), folder / f"{kind}.csv"
    if kind in BALLOTS:
        file = folder / kind
        file.write_text(BALLOTS[kind], encoding="utf-8")
    elif kind == "zip":
        file = folder / "export.zip"
        with zipfile.ZipFile(file, "w") as archive:
            for part in sorted(save_polis(folder / "export").iterdir()):
                archive.writestr(zipfile.ZipInfo(part.name), part.read_bytes(), zipfile.ZIP_DEFLATED)
    elif kind in TABLES:
        file = save(folder / "t.csv", TABLES[kind])
    else:
        file = {"xlsx": save_xlsx, "jsonl": save_jsonl}[kind](folder / f"t.{kind}", TABLES["long"])
    return file, file


@pytest.mark.parametrize("kind", [*TABLES, *POLIS, *BALLOTS, "zip", "xlsx", "jsonl"])
def test_damage(tmp_path, kind):
    source, file = sample(kind, tmp_path)
    clean, rng, refused = file.read_bytes(), random.Random(kind), 0
    for _ in range(TRIALS):
        file.write_bytes(damaged(clean, rng))
        try:
            scenario = load(source)
        except InputError:
            refused += 1
        else:
            assert len(set(scenario.participants)) == scenario.n
            assert len(scenario.columns) == scenario.m
            json.dumps(Inspection(scenario).to_json(), allow_nan=False, ensure_ascii=False).encode()
    assert refused


@pytest.mark.parametrize("name", ["a.cat", "a.pb"])
def test_a_file_that_declares_its_voters_is_never_read_with_fewer(tmp_path, name):
    data = BALLOTS[name].encode()
    for end in range(data.rindex(b"\n", 0, -1) + 2):
        (tmp_path / name).write_bytes(data[:end])
        with pytest.raises(InputError):
            load(tmp_path / name)
