"""Small, model-written comparisons for the tests of `compare`."""

import csv
from pathlib import Path

from fairslate.preferences.comparison import Comparison, Examples, Option, Preference

PROPOSALS = Path(__file__).parents[1] / "examples" / "proposals"
PAIRS = [("tea", "coffee"), ("Rust", "Java"), ("trains", "planes"), ("Oslo", "Rome"), ("oak", "pine")]
FORMS = {
    "{} is better than {}.": "a",
    "I find {} much nicer than {}.": "a",
    "{} is worse than {}.": "b",
    "Sadly {} is slower than {}.": "b",
    "{} and {} are equally good.": "equal",
    "We talked about {} and {}.": "none",
    "Do you know {} or {}?": "none",
}


def ask(text, a="tea", b="coffee", label=None):
    return Comparison(text, Option(a), Option(b), label and Preference(label))


def labelled_rows():
    return [(form.format(a, b), a, b, label) for a, b in PAIRS for form, label in FORMS.items()]


def examples():
    return Examples(tuple(ask(*row) for row in labelled_rows()), "the test rows")


def write_rows(path, rows, header=("text", "option_a", "option_b", "label")):
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header[: len(rows[0])], *rows])
    return path
