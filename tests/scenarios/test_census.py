"""The examples are model-written and model-labelled."""

import pytest

from fairslate import load
from fairslate.scenarios.census import is_census

CENSUS = """
I'm a nurse.|I am aged 18-24|I have two children under five|I don't own a car|I work in the public sector
I have lived here for more than ten years.|My annual income is below £20,000|Spanish is my first language.
I was born outside Canada|I cycle to work|I use the library at least once a month|Are you a homeowner?
[About you] I am retired|I have been to a council meeting|Someone in my household has a disability
My children attend a local school|I am a member of a trade union|I have never used a food bank
I rowed at college|I played rugby at school.|I swam for my county|I did not finish high school
I have coached a youth team|I once fostered a child
Ich bin zwischen 30 und 49 Jahre alt.|Ich wohne auf dem Land.|Ich habe ein Auto.|Ich bin Lehrerin
Ich fahre täglich mit dem Bus|Mein Haushaltseinkommen liegt unter 2000 Euro|Ich habe 2021 gewählt
J'ai plus de 60 ans.|J’habite en zone rurale|Je suis étudiante|Je n'ai pas de voiture|Je travaille à Paris
Tengo entre 18 y 25 años|Vivo en la capital.|Soy mujer|Trabajo en el sector público|No tengo hijos
我是學生。|我住在台北|我今年三十岁以上|我没有孩子|我曾經參加過公聽會|我每天搭捷運上班
Ik woon in een dorp|Sono uno studente|Moro em São Paulo|私は東京に住んでいます
"""
OPINIONS = """
I am prepared to pay more for clean water|I am worried about my pension|I should be allowed to build a shed
I wish there were more trains|I am in favour of a wealth tax|I have no faith in the council
I live downtown and the noise is unbearable|I am a teacher and classes are too big
I drive because buses are bad
I own a shop. Parking fees will ruin it.|I am for the new bridge|I am against fracking
I use it, but it needs work
My taxes are too high|I would cycle with safer lanes|I have had enough of roadworks
I am a supporter of rent caps
Young people deserve a say|Are you serious?|I never feel safe at night|I understand why people are angry
I am at a loss|I was disappointed by the plan|I know what we need: more homes|My income is too low to save
I liked taking this poll|I hated the old bus station|I noticed that rents are rising|I need a bus
I waited six months for a doctor|I expected more from the council|I did not know about this
Ich würde mehr für Bio zahlen|Ich bin für ein Tempolimit|Ich habe Angst vor dem Klimawandel|Ich bin sicher
Ich wohne hier und finde es zu laut|Ich bin der Meinung, dass Fliegen zu billig ist
Je suis pour la gratuité des bus|J'aimerais plus de parcs|Je suis inquiète pour mes enfants
Estoy a favor del tranvía|Trabajo digno para todos|Uso obligatorio del casco|Tengo miedo de salir de noche
我覺得應該合法化|我認為政府要管|我贊成課稅|我是覺得不好|我有疑慮|我住在台北，但是房價太高
Ik ben tegen de snelweg|Sono contrario al ponte|Sou a favor do metrô|私は増税に反対です
"""


def examples(block):
    return [text for line in block.strip().splitlines() for text in line.split("|")]


def test_facts_about_oneself_are_census_statements():
    assert [text for text in examples(CENSUS) if not is_census(text)] == []


def test_opinions_are_not():
    assert [text for text in [*examples(OPINIONS), ""] if is_census(text)] == []


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("brexit-consensus", [0, 1, 3, 10, 11, 15]),
        ("scoop-hivemind.taxes", range(15)),
        ("scoop-hivemind.ubi", range(32, 43)),
        ("london.youth.policing", [1, *range(4, 15)]),
        ("vtaiwan.uberx", [0, 10, 14, 15, 43]),
        ("american-assembly.bowling-green", [14]),
        ("austria-climate.5twd2jsnkf.2022-08-08", []),
        ("15-per-hour-seattle", []),
    ],
)
def test_public_conversations(shared, name, ids):
    scenario = load(shared / "polis" / name / "comments.csv")
    assert [int(a.statement.id) for a in scenario.set_aside if a.reason == "profile"] == list(ids)
