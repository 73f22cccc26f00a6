"""Made-up surveys, and a scripted model that follows ChOiRe's prompts."""

import csv
import random
import re

from fairslate.core.questionnaire import Case, PastAnswer, Respondent, Survey, SurveyQuestion

SCALE = ("Strongly agree", "Agree", "Disagree", "Strongly disagree")


def camps(people=60, questions=12, noise=0.15, seed=0):
    """Two camps that answer at opposite ends. `Side` tells the camp, and `Hair` tells nothing."""
    rng = random.Random(seed)
    asked = {
        f"q{j}": SurveyQuestion(f"q{j}", f"Proposal {j} is sound", SCALE, f"topic {j % 2}")
        for j in range(questions)
    }
    flipped = [rng.random() < 0.5 for _ in asked]
    respondents = []
    for i in range(people):
        answers = {
            id: rng.randrange(4) if rng.random() < noise else 3 * ((i % 2) ^ flip)
            for id, flip in zip(asked, flipped, strict=True)
        }
        attributes = {"Side": ("left", "right")[i % 2], "Hair": rng.choice(["dark", "fair"])}
        respondents.append(Respondent(f"p{i}", attributes, answers))
    return Survey(asked, tuple(respondents))


def write_table(path, survey):
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = csv.writer(file)
        rows.writerow(["id", "party", *(question.text for question in survey.questions.values())])
        for person in survey.respondents:
            answers = [survey.questions[id].choices[choice] for id, choice in person.answers.items()]
            rows.writerow([person.id, person.attributes["Side"], *answers])
    return path


def case(history=14, attributes=(("Age", "30-49"), ("Party", "Green"), ("Region", "North")), person="ann"):
    past = tuple(
        PastAnswer(SurveyQuestion(f"h{j:02}", f"Past matter {j:02}?", ("Yes", "No")), j % 2)
        for j in range(history)
    )
    return Case(
        person, attributes, past, SurveyQuestion("new", "Build the bridge?", ("Build it", "Wait", "Never"))
    )


def step_of(prompt):
    marks = {
        "Which of these attributes": "filter",
        "Rank all": "rank",
        "speaks for and against": "feedback",
        "A comment on it": "refine",
    }
    return next((step for mark, step in marks.items() if mark in prompt), "answer")


def shown(prompt):
    """The numbered opinions of a prompt, in order."""
    return re.findall(r"^\d+\. (.*) → .*$", prompt, re.MULTILINE)


def obedient(answer="Because.\nAnswer: A", keep="Answer: [Party]"):
    """Ranks opinions by their text, backwards. `answer` is a reply, or a function of the prompt."""

    def script(call):
        step = step_of(call.prompt)
        if step == "filter":
            return keep
        if step == "rank":
            texts = shown(call.prompt)
            return f"Answer: {[texts.index(text) + 1 for text in sorted(texts, reverse=True)]}"
        return answer(call.prompt) if callable(answer) else answer

    return script
