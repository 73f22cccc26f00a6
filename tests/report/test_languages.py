import pytest
from lxml import html

import fairslate
from fairslate.report.guess_language import guess_language
from fairslate.report.language import LANGUAGES, PLACEHOLDER, open_language
from fairslate.server.phrases import phrases_in
from tests.catalogue import english_sentences
from tests.instances import parties, voting

GERMAN = ["Die Stadt sollte mehr Radwege bauen.", "Das Parken ist zu teuer und nicht <b>fair</b>."]


def test_every_catalogue_has_every_sentence_with_its_placeholders():
    english = {each if isinstance(each, str) else each[0] for each in english_sentences()}
    for code in LANGUAGES[1:]:
        messages = open_language(code).messages
        assert set(messages) == english, code
        for sentence, forms in messages.items():
            assert all(set(PLACEHOLDER.findall(f)) == set(PLACEHOLDER.findall(sentence)) for f in forms)


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("en", "The town should build more cycle lanes, as in Los Angeles."),
        ("de", GERMAN[0]),
        ("fr", "Il faut plus de pistes cyclables dans la ville."),
        ("es", "El ayuntamiento debería construir más carriles para bicicletas."),
        ("pt", "A cidade deveria ter mais ciclovias e não carros."),
        ("nl", "De gemeente moet meer fietspaden aanleggen."),
        ("ja", "市は自転車道を増やすべきです。"),
        ("zh-Hans", "政府应该开放共乘服务。"),
        ("zh-Hant", "政府應該開放 Uber 共乘服務。"),
        ("en", "Il comune dovrebbe costruire più piste ciclabili e un parco."),
        ("en", ""),
    ],
)
def test_the_language_of_statements(code, text):
    assert guess_language([text]) == code


def test_numbers_plurals_and_regions():
    german, french = open_language("de-AT"), open_language("FR")
    assert (german.number(1234), german.percent(0.5), german.percent(0.999)) == (
        "1.234",
        "50\xa0%",
        ">99\xa0%",
    )
    assert [french.ngettext("{count} person", "{count} people", n) for n in (0, 2)] == [
        "0 personne",
        "2 personnes",
    ]
    assert [open_language(code).code for code in ("zh", "zh_TW")] == ["zh-Hans", "zh-Hant"]


def test_a_report_follows_its_statements_unless_told_otherwise(tmp_path):
    scenario = voting(2.0 * parties(12, 6) - 1, GERMAN)
    page = html.parse(fairslate.run(scenario, 2).save(tmp_path)).getroot()
    first = page.find_class("first-page")[0].text_content()
    assert page.get("lang") == "de" and "Ein Sprachmodell hat" in page.text_content()
    assert "18 Personen" in first and "Zu wenige Personen: 18" in first and GERMAN[1] in first
    assert not any(word in first.split() for word in ("the", "of", "people"))
    english = fairslate.run(scenario, 2, language="en").save(tmp_path).read_text("utf-8")
    assert "18 people" in english and "A language model translated" not in english


def write_catalogue(path, code, translation):
    path.write_text(
        f'msgid ""\nmsgstr "Language: {code}\\n"\n\nmsgid "Agree"\nmsgstr "{translation}"\n', "utf-8"
    )
    return path


def test_a_user_corrects_a_language_or_adds_one(tmp_path):
    corrected = open_language(write_catalogue(tmp_path / "own.po", "de", "<Ja>"))
    assert (corrected.gettext("Agree"), corrected.gettext("No"), corrected.by_model) == (
        "&lt;Ja&gt;",
        "Nein",
        True,
    )
    added = open_language(write_catalogue(tmp_path / "own.po", "ar", "أوافق"))
    assert (added.gettext("Agree"), added.gettext("No"), added.direction, added.by_model) == (
        "أوافق",
        "No",
        "rtl",
        False,
    )


def test_a_bad_language_is_explained_before_the_run(cli, tmp_path):
    assert "takes one of en, de" in cli("demo", "--language", "klingon").err
    assert "nowhere.po cannot be read" in cli("serve", "town", "--language", "nowhere.po").err
    with pytest.raises(fairslate.InputError, match=r"cannot use \{name\}"):
        open_language(write_catalogue(tmp_path / "own.po", "de", "{name}"))
    with pytest.raises(fairslate.InputError, match="must name its language"):
        open_language(write_catalogue(tmp_path / "own.po", "qq", "Ja"))


def test_the_live_pages_use_the_catalogue_and_the_organisers_file_still_applies(tmp_path):
    assert phrases_in(tmp_path)("agree") == "Agree" and not phrases_in(tmp_path).by_model
    assert phrases_in(tmp_path, statements=GERMAN)("agree") == "Stimme zu"
    file = tmp_path / "phrases.toml"
    file.write_text(file.read_text("utf-8").replace('"en"', '"fr"').replace('"Pass"', '"Bof"'), "utf-8")
    french, dutch = phrases_in(tmp_path, statements=GERMAN), phrases_in(tmp_path, open_language("nl"))
    assert (french("language"), french("agree"), french("pass"), french.by_model) == (
        "fr",
        "D’accord",
        "Bof",
        True,
    )
    assert (dutch("language"), dutch("seats", count=1, total=5)) == ("nl", "Zetels: 1 van 5")
