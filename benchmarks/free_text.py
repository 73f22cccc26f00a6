"""Key points, the local judge, and a slate in people's own words.

    python benchmarks/free_text.py [themes] [arguments] [code_book] [judge] [slates] [placing]

Each downloads its models on first use, and takes minutes. `judge` takes another model from JUDGE=name.
"""

import csv
import json
import os
import random
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from measure import DATA, FAIRSLATE, command_cost, print_hardware, print_row

JUDGED = ("surveys/abortion", "surveys/chatbots", "remesh/campus_protests", "remesh/foreign_intervention")
# Of a Remesh dialogue, this many sets of one person's votes within one question are scored.
GROUPS = 200


def written(folder: str, texts: list[str], question: str) -> Path:
    path = Path(folder) / f"answers-{len(texts)}.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = ((number, question, text) for number, text in enumerate(texts))
        csv.writer(file).writerows([("participant", "question", "text"), *rows])
    return path


def varied(texts: list[str], count: int) -> list[str]:
    """Real texts in which every fifth word is replaced, so that no two are the same to a cache."""
    rng, words = random.Random(0), " ".join(texts).split()
    sources = [text.split() for text in texts if len(text.split()) >= 10]
    return [
        " ".join(
            rng.choice(words) if place % 5 == 4 else word for place, word in enumerate(rng.choice(sources))
        )
        for _ in range(count)
    ]


def remesh_answers() -> dict[str, list[str]]:
    with (DATA / JUDGED[2] / "campus_protests_verbatim_map.csv").open(
        encoding="utf-8-sig", newline=""
    ) as file:
        rows = list(csv.reader(file))
    start = next(number for number, row in enumerate(rows) if "Thought Text" in row)
    question, text = (rows[start].index(name) for name in ("Question Text", "Thought Text"))
    answers = defaultdict(list)
    for row in rows[start + 1 :]:
        answers[row[question]].append(row[text])
    return answers


def themes() -> None:
    real = remesh_answers()
    many = varied([text for each in real.values() for text in each], 50_000)
    for texts, seconds in ((next(iter(real.values()))[:300], 40), (many, 300)):
        with tempfile.TemporaryDirectory() as folder:
            source = written(folder, texts, "Should the campus protests be allowed?")
            cost = command_cost([*FAIRSLATE, "themes", source, "--no-cache", "--out", folder])
        met = cost.seconds <= seconds and cost.megabytes <= 2000
        print_row(f"themes with sides, {len(texts):,} answers", cost, f"{seconds} s, 2 GB", met)


def motions(split: str) -> Iterator[tuple[Any, Any, Any]]:
    """For each of ArgKP's motions: its arguments, its key points, and the pairs that annotators matched."""
    import pandas as pd

    names = ("arguments", "key_points", "labels")
    arguments, points, labels = (pd.read_csv(DATA / "argkp" / f"{name}_{split}.csv") for name in names)
    for motion, rows in arguments.groupby("topic"):
        yield (
            rows,
            points[points.topic == motion],
            labels[(labels.label == 1) & labels.arg_id.isin(rows.arg_id)],
        )


def placings_of(rows: Any, **options: Any) -> Any:
    import fairslate

    table = rows.rename(columns={"arg_id": "participant", "topic": "question", "argument": "text"})
    return fairslate.themes(fairslate.load(table[["participant", "question", "text"]]), **options).questions[
        0
    ]


def arguments() -> None:
    """How often a development motion's arguments get the right side, and the count with its interval."""
    for rows, _, _ in motions("dev"):
        found, truth = placings_of(rows), ["for" if stance == 1 else "against" for stance in rows.stance]
        right = sum(each.side == side for each, side in zip(found.placings, truth, strict=True)) / len(truth)
        count = found.sides["for"]
        counted = (
            f"{count.estimate:.0f} for ({count.low:.0f} to {count.high:.0f}), and truly {truth.count('for')}"
        )
        print_row(found.question, f"{right:.0%} on the right side; {counted}")


def code_book() -> None:
    """With a motion's key points as the code book, how many matched arguments get one of theirs."""
    right = []
    for rows, points, matched in motions("dev"):
        found = placings_of(rows, theme_list=list(points.key_point))
        wanted = matched.merge(points).groupby("arg_id").key_point.agg(set)
        right += [
            any(found.themes[main.theme].label in wanted[each.participant] for main in each.mentions[:1])
            for each in found.placings
            if each.participant in wanted
        ]
    share = sum(right) / len(right)
    print_row(f"right key point, of {len(right)} matched arguments", f"{share:.1%}", "70%", share >= 0.7)


def slates() -> None:
    question, real = next(iter(remesh_answers().items()))
    for texts, minutes in ((real, 1.7), (varied(real, 10_000), 8)):
        with tempfile.TemporaryDirectory() as folder:
            source = written(folder, texts, question)
            cost = command_cost(
                [*FAIRSLATE, "run", source, "--judge", "local", "--no-cache", "--json", "--out", folder]
            )
        met = cost.seconds <= 60 * minutes and cost.megabytes <= 3000
        print_row(f"--judge local, {len(texts):,} answers", cost, f"{minutes} min, 3 GB", met)
        result = json.loads(cost.output)
        for test in result["generation"]["inference"]:
            print_row(f"  {test['basis']}: AUC", f"{test['auc']:.2f}, against {test['baseline_auc']:.2f}")
        for entry in result["slate"] if texts is real else ():
            print(f"  {entry['seats']} × {entry['text']}")


def judge() -> None:
    """Order is how often the judge prefers the better of two statements that one person rated."""
    import numpy as np
    from sklearn.linear_model import LogisticRegression

    import fairslate
    from fairslate.models import ModelSettings
    from fairslate.models.entailment import LOCAL_JUDGE, EntailmentModel
    from fairslate.oracles.generative.calibration import auc
    from fairslate.oracles.proxies import ApprovalQuestion
    from fairslate.oracles.proxies.word_judge import INTERCEPT, SIGNALS, EntailmentJudge

    client, gaps = ModelSettings().client_for(EntailmentModel(os.environ.get("JUDGE", LOCAL_JUDGE))), []
    started = time.perf_counter()
    for name in JUDGED:
        scenario = fairslate.load(DATA / name)
        cast, groups = scenario.ratings.entries if scenario.ratings else scenario.votes, defaultdict(list)
        for entry, (person, column) in enumerate(
            zip(cast.participant.tolist(), cast.statement.tolist(), strict=True)
        ):
            groups[person, scenario.statements[column].question].append(entry)
        mixed = [entries for entries in groups.values() if np.ptp(cast.value[entries])]
        if not scenario.ratings:
            mixed = [mixed[each] for each in np.random.default_rng(0).permutation(len(mixed))[:GROUPS]]
        entries, group = np.concatenate(mixed), np.repeat(np.arange(len(mixed)), [*map(len, mixed)])
        words, value = replace(scenario, ratings=None, votes=None), cast.value[entries]
        signals = EntailmentJudge(client, words).signals(
            [
                ApprovalQuestion(words.persona(cast.participant[e]), words.statements[cast.statement[e]])
                for e in entries
            ]
        )
        better, worse = np.nonzero((group[:, None] == group) & (value[:, None] > value))
        gaps.append(signals[better] - signals[worse])
        score = signals @ [*SIGNALS.values()] + INTERCEPT
        agrees = value >= (scenario.ratings.approving if scenario.ratings else 1)
        shares = f"{np.mean(score >= 0):.0%} judged to agree, and {agrees.mean():.0%} do"
        print_row(f"{name}, with the weights in use", f"AUC {auc(score, agrees):.3f}; {shares}")
    print_row("pairs a second", f"{client.ledger.usage.model_calls / (time.perf_counter() - started):.0f}")

    def weights(sets: list[int]) -> np.ndarray:
        pairs = np.vstack([gaps[each] for each in sets])
        weight = np.concatenate([np.full(len(gaps[each]), 500 / len(gaps[each])) for each in sets])
        model = LogisticRegression(fit_intercept=False)
        return model.fit(np.r_[pairs, -pairs], np.repeat([1, 0], len(pairs)), np.r_[weight, weight]).coef_[0]

    def order(each: int, by: np.ndarray) -> float:
        return 50 + 50 * float(np.sign(gaps[each] @ by).mean())

    print_row(
        "order, by the first signal alone",
        [round(order(each, np.eye(len(SIGNALS))[0]), 1) for each in range(4)],
    )
    means = []
    for partner in (1, 2, 3):
        halves = [0, partner], [each for each in (1, 2, 3) if each != partner]
        orders = [order(each, weights(halves[each in halves[0]])) for each in range(4)]
        means.append(np.mean(orders))
        print_row(
            f"order, with weights swapped between {halves}", f"{np.round(orders, 1)}, mean {means[-1]:.1f}"
        )
    print_row("mean order", f"{np.mean(means):.1f}", "75", np.mean(means) >= 75)
    print_row("weights from all four", weights([0, 1, 2, 3]).round(2))


def placing() -> None:
    """A slate from the written answers alone, held against the ratings that the same people gave."""
    import numpy as np

    import fairslate

    for name in JUDGED[:2]:
        rated, result = (
            fairslate.load(DATA / name),
            fairslate.run(fairslate.load(DATA / name / "responses.csv"), judge="local"),
        )
        cast, place = rated.ratings.entries, {who: row for row, who in enumerate(rated.participants)}
        ratings, group = np.full((rated.n, rated.m), np.nan), np.full(rated.n, -1)
        ratings[cast.participant, cast.statement] = cast.value
        for number, entry in enumerate(result.slate):
            group[[place[who] for who in entry.members]] = number
            print(f"  {entry.seats} × {entry.text}")

        def explained(groups: np.ndarray, ratings: np.ndarray = ratings) -> float:
            within = sum(
                np.nanvar(ratings[groups == g], axis=0).sum() * (groups == g).mean() for g in set(groups)
            )
            return 1 - within / np.nanvar(ratings, axis=0).sum()

        by_lot = [explained(np.random.default_rng(seed).permutation(group)) for seed in range(2000)]
        chance = f"{np.mean(by_lot):.1%} by lot, and under {np.quantile(by_lot, 0.95):.1%} in 19 of 20 lots"
        print_row(
            f"{name}: variance of the real ratings that the groups explain",
            f"{explained(group):.1%} ({chance})",
        )


if __name__ == "__main__":
    print_hardware()
    parts = {part.__name__: part for part in (themes, arguments, code_book, slates, judge, placing)}
    for name in sys.argv[1:] or parts:
        parts[name]()
