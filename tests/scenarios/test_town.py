import fairslate
from fairslate.scenarios.bundled import town
from fairslate.scenarios.bundled.town_votes import write_town
from tests.inputs import content


def test_the_stored_export_is_what_the_script_simulates(tmp_path):
    write_town(tmp_path)
    assert content(fairslate.load(tmp_path, min_votes=0)) == content(fairslate.load(town(), min_votes=0))


def test_the_town_is_labelled_and_has_every_kind_of_statement():
    scenario = fairslate.load(town())
    assert scenario.source.fictional
    assert {aside.reason for aside in scenario.set_aside} == {"profile", "moderated", "too-new"}


def test_the_most_popular_statements_ignore_the_minority_and_the_slate_does_not():
    scenario = fairslate.load(town())
    [river] = [attribute for attribute in scenario.attributes if "river" in attribute.name]
    east, west = ((river.codes == code).nonzero()[0] for code in (1, 0))

    def speaks_for_the_east(name):
        there, here = (scenario.tally(scenario.columns[name], group) for group in (east, west))
        return there.agree / there.total > here.agree / here.total + 0.3

    assert not any(map(speaks_for_the_east, fairslate.select(scenario, 5, "top")))
    assert any(map(speaks_for_the_east, fairslate.select(scenario, 5)))
