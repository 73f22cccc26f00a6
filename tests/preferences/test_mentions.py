import pytest
from hypothesis import given
from hypothesis import strategies as st

from fairslate.preferences.comparison import Option
from fairslate.preferences.masking import excerpt, mask
from fairslate.preferences.mentions import find_mentions
from tests.comparisons import ask


@pytest.mark.parametrize(
    ("text", "a", "b", "masked"),
    [
        ("C++ beats C, and C# too.", "C", "C++", "Alpha beats Beta, and C# too."),
        ("C is simpler than C++11.", "C++", "C", "Alpha is simpler than Beta11."),
        ("Objective-C or CSS, c'est C/C#", "C", "C#", "Objective-C or CSS, c'est Alpha/Beta"),
        ("R&D picks R over .NET, not ASP.NET", "R", ".NET", "R&D picks Alpha over Beta, not ASP.NET"),
        ("JavaScript, then java.", "Java", "JavaScript", "Alpha, then Beta."),
        ("Go with Rust, go on. Go is slow.", "Go", "Rust", "Go with Alpha, go on. Beta is slow."),
        ("A friend says B is a match for A.", "A", "B", "A friend says Alpha is a match for Beta."),
        ("Trams beat bus-\nlanes", "tram", "bus lane", "Alpha beat Beta"),
        ("Park Lane, not the park", "Park", "Park Lane", "Alpha, not the Beta"),
        ("我觉得Python比绿茶好", "绿茶", "Python", "我觉得Alpha比Beta好"),
        ("cafe\u0301 or Joe’s", "café", "Joe's", "Alpha or Beta"),
        ("(a|b)* or x.y, not xzy", "(a|b)*", "x.y", "Alpha or Beta, not xzy"),
        ("The Beta of tea, or coffee", "tea", "coffee", "The beta of Alpha, or Beta"),
        ("Beta beats Alpha", "Alpha", "Beta", "Alpha beats Beta"),
        (
            "JHU or UMich? Hopkins.",
            "University of Michigan",
            "Johns Hopkins University",
            "Alpha or Beta? Alpha.",
        ),
        ("BC, BU or Boston", "Boston College", "Boston University", "Alpha, Beta or Boston"),
    ],
)
def test_names_are_found_and_nothing_else(text, a, b, masked):
    assert mask(ask(text, a, b)).text == masked


def test_aliases_count_and_stop_the_guessing():
    options = [Option("Green Line Tram", ("light rail",)), Option("bus")]
    text = "Green paint on light rail"
    assert [text[m.start : m.end] for m in find_mentions(text, options, guess=True)] == ["light rail"]


WORDS = st.sampled_from(["C", "C++", "c", "Go", "tram", "trams", "New York", "York", "NY", "Alpha", ".", "-"])


@given(st.lists(WORDS, max_size=8), st.lists(WORDS, min_size=2, max_size=2, unique_by=str.lower))
def test_swapping_the_options_leaves_the_masked_text_alone(words, names):
    comparison = ask(" ".join(words), *names)
    one, other = mask(comparison), mask(comparison.swapped)
    assert one.text == other.text
    assert one.flipped != other.flipped or len(one.unnamed) == 2


@pytest.mark.parametrize("filler", ["word ", "字"])
def test_an_excerpt_keeps_the_place_where_the_options_meet(filler):
    text = ("Alpha " + filler * 900) * 3 + "Alpha loses to Beta " + filler * 5000
    short = excerpt(text, 20)
    assert "Alpha loses to Beta" in short
    assert len(short) < 700
