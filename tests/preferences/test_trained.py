import json
from dataclasses import replace

import numpy as np
import pytest

from fairslate.core.errors import InputError, ModelError
from fairslate.preferences.comparison import MIRROR, Examples
from fairslate.preferences.encoder import plan_batches, train_encoder
from fairslate.preferences.linear import train_linear
from fairslate.preferences.screening import judge_all
from fairslate.preferences.settings import MethodSettings
from fairslate.preferences.starter import starter_examples
from fairslate.preferences.trained import MANIFEST, load_model
from tests.comparisons import FORMS, ask, examples

UNSEEN = [ask(form.format("C++", "C"), "C++", "C", label) for form, label in FORMS.items()]


@pytest.fixture(scope="module", params=["linear", pytest.param("encoder", marks=pytest.mark.local)])
def model(request):
    if request.param == "linear":
        return train_linear(examples())
    settings = MethodSettings(base_model="cross-encoder/nli-MiniLM2-L6-H768", epochs=10, learning_rate=1e-4)
    return train_encoder(examples(), settings)


def test_wording_carries_over_to_new_names(model):
    assert [j.preference for j in model.judge(UNSEEN)] == [row.label for row in UNSEEN]


def test_swapping_mirrors_every_probability(model):
    rows = [*UNSEEN, ask("coffee, tea, coffee"), ask("Only tea."), ask("Nothing at all.")]
    for given, swapped in zip(model.judge(rows), model.judge([row.swapped for row in rows]), strict=True):
        assert swapped.preference is given.preference.mirrored
        if given.probabilities:
            assert [swapped.probabilities[index] for index in MIRROR] == list(given.probabilities)


def test_awkward_rows_get_an_answer_or_a_reason(model):
    long = "The weather was mild. " * 3000 + "Sadly tea is slower than coffee. " + "It rained. " * 3000
    rows = [ask("  "), ask("Tea is best.", "tea", " Tea"), ask("Tea is better than milk."), ask(long)]
    empty, same, unnamed, buried = judge_all(model, rows)
    assert (empty.preference, empty.note) == ("none", "The text is empty.")
    assert (same.preference, same.failure) == (None, "invalid")
    assert (unnamed.preference, unnamed.note) == ("none", "The text never names coffee.")
    assert buried.preference == "b"
    assert ("only the passages" in buried.note) == (model.scorer.method == "encoder")


def test_a_saved_model_answers_the_same_and_holds_no_pickle(model, tmp_path):
    model.save(tmp_path)
    assert {path.suffix for path in tmp_path.iterdir()} <= {".json", ".npz", ".safetensors", ".txt"}
    assert load_model(tmp_path).judge(UNSEEN) == model.judge(UNSEEN)


def test_the_built_in_examples_teach_plain_comparisons():
    rows = [*UNSEEN, ask("Tea is cheaper than coffee and could be had anywhere. We need it now.", label="a")]
    assert [j.preference for j in train_linear(starter_examples()).judge(rows)] == [row.label for row in rows]


@pytest.fixture
def saved(tmp_path):
    train_linear(examples()).save(tmp_path)
    return tmp_path


def test_a_newer_format_is_refused(saved):
    (saved / MANIFEST).write_text(json.dumps({"format": 2}))
    with pytest.raises(InputError, match="Upgrade fairslate"):
        load_model(saved)


@pytest.mark.parametrize("name", [MANIFEST, "features.json", "weights.npz"])
def test_a_damaged_model_is_refused(saved, name):
    (saved / name).write_bytes((saved / name).read_bytes()[:30])
    with pytest.raises(InputError, match="damaged"):
        load_model(saved)


def test_pickled_weights_are_not_loaded(saved):
    np.savez(saved / "weights.npz", idf=np.array([{}], dtype=object))
    with pytest.raises(InputError, match="allow_pickle"):
        load_model(saved)


def test_saving_leaves_other_peoples_folders_alone(tmp_path):
    (tmp_path / "features.json").write_text("mine")
    with pytest.raises(InputError, match="holds other files"):
        train_linear(examples()).save(tmp_path)
    assert (tmp_path / "features.json").read_text() == "mine"


def test_two_classes_are_enough_and_one_is_not():
    def only(*labels):
        return Examples(tuple(row for row in examples().rows if row.label in labels), "few.csv")

    sided = [row for row in UNSEEN if row.label in ("a", "b")]
    assert [j.preference for j in train_linear(only("a", "b")).judge(sided)] == [row.label for row in sided]
    with pytest.raises(InputError, match=r"too little to learn from in few\.csv"):
        train_linear(only("none"))


def test_texts_naming_one_option_are_judged_once_training_has_shown_them():
    advice = [
        ask(f"Go to {name} in {year}.", name, "Yale", "a") for name in ("Rice", "Duke") for year in range(12)
    ]
    model = train_linear(replace(examples(), rows=(*examples().rows, *advice)))
    (answer,) = model.judge([ask("Go to Brown in May.", "Yale", "Brown")])
    assert (answer.preference, answer.note) == ("b", "The text never names Yale.")


@pytest.mark.parametrize("epochs", [1, 2, 5])
def test_the_encoder_sees_every_row_and_comparisons_every_epoch(epochs):
    classes = np.array([0] * 300 + [1] * 60 + [2] * 30)
    rng = np.random.default_rng(0)
    seen = np.bincount(np.concatenate(plan_batches(rng.integers(5, 90, 390), classes, epochs, rng)))
    assert seen[:300].min() == 1
    assert set(seen[300:]) == {epochs}


@pytest.mark.local
def test_a_base_model_that_cannot_be_loaded_is_named(tmp_path):
    with pytest.raises(ModelError, match="`base_model`"):
        train_encoder(examples(), MethodSettings(base_model=str(tmp_path)))
