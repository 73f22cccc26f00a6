"""Model-written answers whose subjects and sides are known, and a judge that goes by a few rules."""

import re

import numpy as np
import pandas as pd

import fairslate

SUBJECTS = {
    "buses": "buses timetable evening fares drivers routes",
    "parks": "parks trees playground benches grass shade",
    "rents": "rents landlords tenants flats deposits eviction",
    "clinic": "clinic doctors nurses appointments waiting pharmacy",
}
LANE = "Should the council build the cycle lane?"
#: A plain sentence, its side, and how many people send it with an ending of their own.
VIEWS = [
    ("The lane would make cycling safer for children", "for", 14),
    ("The lane would not make cycling safer for children", "against", 6),
    ("Shops would not survive the loss of parking", "against", 10),
]
_WHO = "me us them you him her everyone anyone some many most all both others".split()  # noqa: SIM905


def sentence(subject, rng):
    own = rng.choice(SUBJECTS[subject].split()[1:], 3, replace=False)
    stray = rng.choice(" ".join(SUBJECTS.values()).split())
    return f"We all need the {subject} to be good for {own[0]} and for {own[1]}, with {own[2]} and {stray}."


def planted(n=120, extra=()):
    rng = np.random.default_rng(0)
    subjects = rng.choice(list(SUBJECTS), n, p=[0.4, 0.3, 0.2, 0.1])
    return subjects, [*(sentence(each, rng) for each in subjects), *extra]


def lane_answers():
    """Each view once as it stands, and then with endings. Gives the texts and their sides."""
    endings = [".", *(f", and that goes for {who} too." for who in _WHO)]
    said = [(view + ending, side) for view, side, count in VIEWS for ending in endings[:count]]
    return [text for text, _ in said], [side for _, side in said]


def rule_judge(pairs):
    """A text entails a claim whose words it holds. On the lane, a text with "not" is against it."""

    def verdict(text, claim):
        said, claimed = (set(re.findall(r"\w+", each.lower())) for each in (text, claim))
        if "cycle lane" in claim:
            against = bool({"not", "oppose"} & claimed)
            return 1 if "would" not in said else 0 if ("not" in said) == against else 2
        return 1 if not claimed - {"not"} <= said else 0 if ("not" in said) == ("not" in claimed) else 2

    return np.eye(3)[[verdict(*pair) for pair in pairs]] * 0.97 + 0.01


def table_of(texts, question="What next?"):
    return pd.DataFrame({"participant": range(len(texts)), "question": question, "text": texts})


def themes(texts, *number, question="What next?", **options):
    scenario = fairslate.load(table_of(texts, question), text_column="text", limits={"text_length": 10**6})
    return fairslate.themes(scenario, *number, **{"embeddings": None} | options)
