"""Every claim on the page is recomputed from the raw votes, over seeded random scenarios."""

import re
from dataclasses import replace

import numpy as np
import pytest
from lxml import html

import fairslate
from fairslate.analysis.slates.small_groups import may_show, order_values, pool_rare_values
from fairslate.core.persona import Attribute
from tests.instances import voting


def random_scenario(seed):
    """Up to three camps, or none, with gaps in most, weights in some, and an age that follows the camps."""
    rng = np.random.default_rng(seed)
    n, m, camps = int(rng.integers(90, 260)), int(rng.integers(5, 22)), 1 + seed % 3
    camp = rng.integers(camps, size=n)
    chances = rng.uniform(0.05, 0.45 if seed == 3 else 0.95, (camps, m))[camp]
    votes = np.where(rng.random((n, m)) < chances, 1.0, rng.choice([-1, -1, 0], (n, m)))
    votes[rng.random((n, m)) < seed % 4 * 0.1] = np.nan
    facts = {
        "Age": np.array(["young", "middle", "old"])[
            np.where(rng.random(n) < 0.8, camp, rng.integers(3, size=n))
        ],
        "Ward": rng.choice(["east", "west", "north"], n),
        "Job": np.array(["mayor"] * 2 + ["nurse"] * 14 + ["clerk"] * 12 + [""] * (n - 28)),
    }
    weights = rng.uniform(0.5, 2, n) if seed % 5 == 4 else None
    attributes = tuple(Attribute.of(name, values.tolist()) for name, values in facts.items())
    return replace(voting(votes), attributes=attributes, weights=weights), votes, facts


def text_of(element):
    return " ".join(element.text_content().split())


def numbers_in(text):
    return [int(each) for each in re.findall(r"\d+", text)]


class Claims:
    """A report, with the raw votes to hold it against."""

    def __init__(self, seed, folder):
        scenario, self.votes, self.facts = random_scenario(seed)
        self.result = fairslate.run(scenario, 3, seed=seed)
        self.page = html.parse(self.result.save(folder)).getroot()
        self.weighted = scenario.weights is not None
        self.weights = scenario.weights if self.weighted else np.ones(scenario.n)
        camp = self.result.division.camp if self.result.division else np.full(scenario.n, -1)
        self.camps = {f"Camp {number + 1}": camp == number for number in range(camp.max() + 1)}
        kinds = {value: each == value for each in self.facts.values() for value in set(each)}
        self.groups = {"Everyone": np.ones(scenario.n, bool), **self.camps, **kinds}

    def votes_on(self, element):
        return self.votes[:, int(element.xpath("ancestor-or-self::*[@data-id]")[-1].get("data-id"))]

    def share(self, votes, who="Everyone"):
        voted = self.groups[who] & ~np.isnan(votes)
        return self.weights[voted & (votes == 1)].sum() / self.weights[voted].sum()

    def check_figure(self, text, votes, who):
        percent, *counts = numbers_in(text)
        own = votes[self.groups[who]]
        real = [np.sum(own == 1), np.sum(~np.isnan(own))]
        assert abs(percent - 100 * self.share(votes, who)) <= 0.51
        assert counts == (real[2 - len(counts) :] if self.weighted else real)


@pytest.fixture(scope="module", params=range(6))
def claims(request, tmp_path_factory):
    return Claims(request.param, tmp_path_factory.mktemp("claims"))


def test_every_bar_and_count_is_the_real_votes(claims):
    meters = claims.page.find_class("meter")
    assert len(meters) >= 5
    for meter in meters:
        who, bar, figure = meter
        claims.check_figure(text_of(figure), claims.votes_on(meter), text_of(who))
        width = float(re.search(r"[\d.]+", bar[0].get("style"))[0]) if len(bar) else 0
        assert width == pytest.approx(100 * claims.share(claims.votes_on(meter), text_of(who)), abs=0.06)
    for counts in claims.page.find_class("counts"):
        claims.check_figure(text_of(counts), claims.votes_on(counts), "Everyone")
    for card in claims.page.find_class("votes"):
        real = [np.sum(claims.votes_on(card) == vote) for vote in (1, -1, 0)]
        assert numbers_in(text_of(card)) == real
        assert ("More people disagreed" in text_of(card)) == (real[1] > real[0])


def test_what_most_agree_on_and_where_they_divide(claims):
    agreed, divided = (claims.page.get_element_by_id(id).getparent() for id in ("common-ground", "divide"))
    shown = [claims.share(claims.votes_on(each)) for each in agreed.find_class("charted")]
    best = max(claims.share(votes) for votes in claims.votes.T)
    assert shown == sorted(shown, reverse=True) and shown[0] >= best - 0.02
    assert ("No statement has a majority" in text_of(agreed)) == (best <= 0.5)
    assert best <= 0.5 or min(shown) > 0.5
    for votes in map(claims.votes_on, divided.find_class("charted")):
        by_camp = [claims.share(votes, camp) for camp in claims.camps] or [0.5]
        assert min(by_camp) < 0.5 < max(by_camp) or min(
            np.sum(votes == 1), np.sum(votes == -1)
        ) > 0.15 * np.sum(votes**2 >= 0)


def test_a_camp_is_introduced_by_what_it_backs_and_noise_has_none(claims):
    introduced = claims.page.xpath("//p[@class='camp']")
    assert len(introduced) == len(claims.camps) and bool(introduced) == bool(claims.result.seed % 3)
    assert ("No camps were found" in text_of(claims.page)) == (not introduced)
    for line, (camp, members) in zip(introduced, claims.camps.items(), strict=True):
        _, percent, *people = numbers_in(text_of(line[0]))
        assert abs(percent - 100 * claims.weights[members].sum() / claims.weights.sum()) <= 0.51
        assert people == [members.sum()] * (not claims.weighted)
        assert all(claims.share(claims.votes_on(each), camp) > 0.5 for each in line.xpath("*[@data-id]"))
    for card in claims.page.find_class("card"):
        for camp in re.findall(r"It speaks for (Camp \d)", text_of(card)):
            shares = {each: claims.share(claims.votes_on(card), each) for each in claims.camps}
            assert shares[camp] > max(0.5, min(shares.values()) + 0.1)
    for trait in claims.page.find_class("trait"):
        camp = text_of(trait.xpath("preceding-sibling::h3")[-1]).split(":")[0]
        name, value = text_of(trait[0]).split(": ")
        for said, who in zip(numbers_in(text_of(trait[1])), (camp, "Everyone"), strict=True):
            weights = claims.weights * claims.groups[who] * (claims.facts[name] != "")
            assert abs(said - 100 * weights @ claims.groups[value] / weights.sum()) <= 0.51


def test_each_attribute_has_a_true_line_and_no_rare_label(claims):
    lines = {text_of(each): each.getparent().getparent() for each in claims.page.find_class("attribute")}
    assert set(lines) == set(claims.facts) and "mayor" not in text_of(claims.page)
    assert "too few people to tell" in text_of(lines["Job"])
    assert "No clear difference" in text_of(lines["Ward"])
    assert bool(lines["Age"].find_class("meter")) == bool(claims.camps)
    for line in claims.page.find_class("difference"):
        most, least = (claims.share(claims.votes_on(line), text_of(who)) for who in line.find_class("who"))
        assert most > least + 0.15
    for row in claims.page.find_class("turnout"):
        size = 14 if text_of(row[0]) == "Other answers" else claims.groups[text_of(row[0])].sum()
        assert int(text_of(row[1])) == size >= 10


def test_the_slate_and_the_line_on_trust(claims):
    trust, slate = text_of(claims.page.get_element_by_id("trust")), claims.result.slate
    letters = [text_of(each) for each in claims.page.find_class("letter")]
    assert letters == [*"ABC"[: len(slate)]] * 2
    unstable = [
        letters[at] for at, e in enumerate(slate) if e.stability.same_statement < e.stability.resamples / 2
    ]
    assert re.findall(r"often left out ([A-C, ]+)\.", trust) == [", ".join(unstable)] * bool(unstable)
    assert ("predicted votes" in trust) == np.isnan(claims.votes).any()
    on_slate, total = claims.votes[:, [int(entry.id) for entry in slate]], claims.weights.sum()
    surely_covered, surely_not = (on_slate == 1).any(axis=1), (on_slate < 1).all(axis=1)
    (coverage,) = numbers_in(text_of(claims.page.get_element_by_id("coverage")))
    assert claims.weights @ surely_covered / total - 0.011 <= coverage / 100
    assert coverage / 100 <= 1.011 - claims.weights @ surely_not / total
    surely_passed_over = (claims.weights * surely_not @ (claims.votes == 1)).max() * 3 >= total
    assert not (surely_passed_over and "found no large group" in trust)
    assert np.isnan(claims.votes).any() or surely_passed_over == ("found a large group" in trust)


def test_scattered_numbers_are_put_in_round_bands_that_hide_the_extremes():
    years = [*range(18, 80), 104] * 3
    banded = pool_rare_values(Attribute.of("Age", map(str, years)))
    labels = [banded.values[code] for code in order_values(banded.values)]
    assert labels == ["≤ 30", "31–40", "41–50", "51–60", "61–70", "> 70"]
    assert [banded.values[banded.codes[years.index(age)]] for age in (30, 31, 104)] == [
        "≤ 30",
        "31–40",
        "> 70",
    ]


def test_no_small_group_follows_by_subtraction():
    rng = np.random.default_rng(0)
    sizes = rng.integers(0, 30, (4, 2000))
    everyone = sizes.sum(axis=0) + rng.integers(0, 12, 2000)
    shown = may_show(sizes, everyone)
    rest = (everyone - (sizes * shown).sum(axis=0))[shown.any(axis=0)]
    assert sizes[shown].min() == 10 and not ((rest > 0) & (rest < 10)).any()
    assert shown.sum() > 0.85 * (sizes >= 10).sum()
