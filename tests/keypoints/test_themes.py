"""Themes on planted answers. The texts are model-written, and most tests go by the words alone."""

import csv
import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import fairslate
from fairslate import InputError
from tests.keypoints.planted import SUBJECTS, planted, sentence, themes
from tests.scripted_server import ScriptedServer

LETTER = (
    "I write to oppose the quarry planned beside our river. "
    "The lorries would pass two schools and ruin the water for everyone."
)


def test_planted_themes_are_found_counted_and_quoted():
    subjects, texts = planted()
    result = themes(texts)
    (found,) = result.questions
    assert adjusted_rand_score(subjects, [row[3] for row in result.rows()]) > 0.95 and not found.caution
    for theme, subject in zip(found.themes, SUBJECTS, strict=True):
        assert subject in theme.label and abs(theme.people - (subjects == subject).sum()) <= 2
        assert theme.quotes and set(theme.quotes) <= set(texts)
    assert len(themes(texts, 2).questions[0].themes) == 2


@pytest.mark.parametrize("seed", range(5))
def test_shuffled_words_are_said_to_hold_little(seed):
    words = np.random.default_rng(seed).permutation(" ".join(planted()[1]).split())
    assert (
        "Little was found"
        in themes([" ".join(each) for each in np.array_split(words, 120)]).questions[0].caution
    )


def test_long_answers_raise_several_and_the_rest_are_counted_apart():
    rng = np.random.default_rng(1)
    long = " ".join(sentence(each, rng) for each in ("rents", "parks", "rents"))
    letters = [f"Dear Sir{'!' * n}\n{LETTER}" for n in range(4)] + [f"{LETTER} {sentence('buses', rng)}"]
    empty = ["", "", "n/a", "No comment.", "No", "Not Provided"]
    (found,) = themes(planted(extra=[long, "Zeppelins!", *empty, *letters])[1]).questions
    raised = {
        each.participant: {found.themes[m.theme].label for m in each.mentions} for each in found.placings
    }
    buses, parks, rents = (theme.label for theme in found.themes[:3])
    quarry = "I write to oppose the quarry planned beside our river."
    assert [raised[who] for who in ("120", "121", "132")] == [{rents, parks}, set(), {quarry, buses}]
    assert (found.people, found.blank, found.not_applicable, found.letters) == (127, 2, 4, {LETTER: 5})


COMPLAINTS = {
    "bus": [
        "The bus is always late",
        "We need a later bus",
        "Bus fares are too dear",
        "My bus is never clean",
        "The bus stop has no roof",
    ],
    "litter": [
        "There is litter in every street",
        "Nobody picks up the litter",
        "Litter blows into my garden",
        "We need more litter bins",
        "Fine those who drop litter",
    ],
    "rent": [
        "My rent has doubled this year",
        "The rent takes half my pay",
        "There should be a rent cap",
        "High rent drives families away",
        "I cannot afford the rent here",
    ],
}


@pytest.mark.parametrize("number", [None, 3])
@pytest.mark.parametrize("embeddings", [None, pytest.param("small", marks=pytest.mark.local)])
def test_near_repeats_neither_split_a_theme_nor_fuse_two(number, embeddings):
    endings = (".", ". Thanks, Ann", "! Please sort it out.", ". From a pensioner")
    texts = [text + ending for theirs in COMPLAINTS.values() for text in theirs for ending in endings]
    result = themes(texts, number, embeddings=embeddings)
    assert adjusted_rand_score(np.repeat(range(3), 20), [row[3] for row in result.rows()]) == 1


def test_a_short_campaign_letter_is_one_point_with_its_copies():
    letters = [f"Save our swimming pool from closure. Regards, resident {n}" for n in range(9)]
    (found,) = themes(planted(extra=letters)[1]).questions
    (point,) = (point for theme in found.themes for point in theme.points if "pool" in point.text)
    assert (point.text, point.people.estimate, point.copies) == ("Save our swimming pool from closure.", 9, 9)


def test_a_renamed_theme_is_followed_when_more_answers_change_its_label():
    listed = pd.DataFrame({"found": ["Landlords raise the rents of tenants."], "name": ["Housing"]})
    subjects, texts = planted()
    (found,) = themes(texts, theme_list=listed).questions
    assert [(t.label, t.people) for t in found.themes if t.named_by != "words"] == [
        ("Housing", (subjects == "rents").sum())
    ]


def test_a_facilitator_renames_merges_drops_and_supplies_themes(cli, tmp_path):
    subjects, texts = planted()
    pd.DataFrame({"participant": range(120), "question": "What next?", "text": texts}).to_csv(
        "in.csv", index=False
    )
    assert "all who raised it" in cli("themes", "in.csv", "--embeddings", "none").out
    listed = pd.read_csv("fairslate-themes/theme-list.csv").assign(
        name=["<b>Städte</b>", "<b>Städte</b>", "=Homes", ""]
    )
    listed.to_csv("fairslate-themes/theme-list.csv", index=False, sep=";", encoding="utf-16")
    outcome = cli(
        "themes",
        "in.csv",
        "--embeddings",
        "none",
        "--theme-list",
        "fairslate-themes/theme-list.csv",
        "--json",
    )
    found = [
        (each["label"], each["named_by"], each["people"]) for each in outcome.json["questions"][0]["themes"]
    ]
    sizes = np.isin(subjects, ["buses", "parks"]).sum(), (subjects == "rents").sum()
    assert found == [("<b>Städte</b>", "facilitator", sizes[0]), ("=Homes", "facilitator", sizes[1])]
    assert "<b>Städte" not in (tmp_path / "fairslate-themes/themes.html").read_text(encoding="utf-8")
    with (tmp_path / "fairslate-themes/themes.csv").open(encoding="utf-8") as file:
        assert {row["theme"] for row in csv.DictReader(file)} == {"<b>Städte</b>", "'=Homes", "(no theme)"}
    (own,) = themes(texts, theme_list=["Doctors at the clinic", "Volcanoes"]).questions
    mentions = [each for each, text in enumerate(texts) if any(map(text.count, SUBJECTS["clinic"].split()))]
    assert (
        set(np.flatnonzero(subjects == "clinic"))
        <= {at for at, each in enumerate(own.placings) if each.mentions}
        <= set(mentions)
    )
    assert own.themes[1].people == 0


def test_a_model_names_and_merges_and_is_marked_or_else_changes_nothing(tmp_path):
    texts = planted()[1]
    with ScriptedServer(
        [json.dumps({"names": ["Outdoors", "Outdoors", "Homes", "Health"]}), "No."]
    ) as server:
        options = vars(server.settings())
        assert themes(texts, **options | {"dry_run": True}).calls[0] == 1 and not server.calls
        named, failed = themes(texts, **options), themes(texts, **options)
    assert [(each.label, each.named_by) for each in named.questions[0].themes][:2] == [
        ("Outdoors", "model"),
        ("Homes", "model"),
    ]
    assert "named by a model" in named.save(tmp_path).read_text(encoding="utf-8")
    assert (
        failed.questions[0].themes == themes(texts).questions[0].themes
        and "no usable names" in failed.warnings[0]
    )


CHINESE = [
    f"{start}{subject}{end}"
    for subject in ("增加公交车班次", "降低房屋租金")
    for start in ("希望", "请政府", "应该")
    for end in ("。", "，谢谢。", "，越快越好。")
]


@pytest.mark.parametrize(
    ("texts", "sizes"),
    [
        (["Fix the roads."], []),
        (["Fix the roads."] * 30, [30]),
        (["Parking"] * 20 + ["Housing"] * 9, [20, 9]),
        (["👍", "🚌🚌", "😡"] * 5, [5, 5, 5]),
        ([" ".join(planted(2500)[1])], []),
    ],
)
def test_odd_answers(tmp_path, texts, sizes):
    result = themes(texts)
    assert [each.people for each in result.questions[0].themes] == sizes
    assert bool(result.questions[0].caution) != bool(sizes) and result.save(tmp_path).stat().st_size < 50_000


def test_chinese_themes_keep_to_one_subject():
    (found,) = themes(CHINESE).questions
    subjects = {(each.mentions[0].theme, "公交" in each.text) for each in found.placings}
    assert len(subjects) == len(found.themes) == 2 and {theme.label for theme in found.themes} <= set(CHINESE)


def test_nothing_written_is_explained():
    with pytest.raises(InputError, match="every answer is empty"):
        themes(["", "n/a"])
    with pytest.raises(InputError, match="only numbers"):
        fairslate.themes(fairslate.Scenario.from_approvals([[1]]))


@pytest.mark.local
def test_embeddings_join_answers_that_share_no_word(monkeypatch):
    from fairslate.models.embeddings import Embedder

    dogs = "puppies dogs terriers poodles spaniels hounds beagles labradors".split()  # noqa: SIM905
    money = "taxes levies fees tariffs rates charges tolls costs".split()  # noqa: SIM905
    result = themes(dogs + money, 2, embeddings="small")
    assert adjusted_rand_score([0] * 8 + [1] * 8, [row[3] for row in result.rows()]) > 0.5
    monkeypatch.setattr(Embedder, "_encode", None)
    assert Embedder()(dogs).shape == (8, 384)


def test_embeddings_that_cannot_be_had_get_one_clear_message(cli, tmp_path):
    import os
    import subprocess
    import sys

    (tmp_path / "in.csv").write_text("text\nFix the roads now please.\nMore buses in the evening.\n")
    assert "which has none of" in cli("themes", "in.csv", "--embeddings", tmp_path).err
    offline = os.environ | {"HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    done = subprocess.run(
        [sys.executable, "-m", "fairslate", "themes", "in.csv"], env=offline, capture_output=True, text=True
    )
    assert done.returncode == 3 and done.stderr.count("Error") <= 2 and "--embeddings none" in done.stderr
