"""A town of three camps, and a scripted model that knows them by their keywords. It tests plumbing only."""

import re
from collections import Counter
from types import SimpleNamespace

import numpy as np

from fairslate.core.persona import Answer
from fairslate.core.scenario import Scenario
from fairslate.core.statement import Statement
from fairslate.core.votes import Votes
from tests.scripted_server import Call

CAMPS = ("trams", "parks", "libraries")
REASONS = ("cheap", "healthy", "popular", "overdue", "fair", "quiet", "safe", "useful")
WORDINGS = (
    "The town should fund {} before anything else.",
    "Spend the budget on {} this year.",
    "What we need most is better {}.",
    "Nothing matters more than our {}.",
)


def camp_of(text):
    found = Counter(re.findall("|".join(CAMPS), text)).most_common(1)
    return found[0][0] if found else None


def camps(n):
    """Half of the town wants trams, and a quarter each parks and libraries."""
    return [CAMPS[max(0, i % 4 - 1)] for i in range(n)]


def survey(n=24, texts=None):
    texts = {i: f"I want {camp}, as they are {REASONS[i % 7]}." for i, camp in enumerate(camps(n))} | (
        texts or {}
    )
    people = [f"p{i}" for i in range(n)]
    statements = [Statement(str(i), text, author=people[i]) for i, text in texts.items()]
    return Scenario(
        people, statements, answers=tuple(Answer(people[i], t, "What next?") for i, t in texts.items())
    )


def poll(n=200, seen=0.7):
    """Each camp agrees with its own statements four times in five, so that a better one can be written."""
    rng, mine = np.random.default_rng(0), np.array(camps(n))
    about = np.repeat(CAMPS, 5)
    statements = [
        Statement(str(j), f"More {camp} would be {REASONS[j % 8]}.") for j, camp in enumerate(about)
    ]
    votes = np.where(rng.random((n, 15)) < np.where(mine[:, None] == about, 0.8, 0.02), 1.0, -1.0)
    votes[rng.random(votes.shape) > seen] = np.nan
    return Scenario([f"p{i}" for i in range(n)], statements, votes=Votes.from_matrix(votes))


def is_approval(call):
    return call.last.endswith("</statement>")


def is_list(call):
    return call.last.endswith("</s>")


def listed(call):
    """Each letter of a list, with its statement."""
    return re.findall(r"^([A-Z])\. <s>(.*)</s>$", call.last, re.MULTILINE)


def is_repeat_check(call):
    return call.last.endswith("</second>")


def is_writing(call):
    return not (is_approval(call) or is_list(call) or is_repeat_check(call))


def judge(call):
    persona, _, statement = call.last.rpartition("Statement:")
    liked = " ".join(line for line in persona.splitlines() if not line.startswith("Disagreed"))
    agrees = camp_of(liked) is not None and camp_of(liked) == camp_of(statement)
    return ("5" if agrees else "1") if "digit" in call.prompt else ("Yes" if agrees else "No")


def write(call):
    """For the camp that it sees most. Like real models, it ignores what it is told to avoid."""
    liked = [line for line in call.last.splitlines() if line.startswith("[") and "disagreed" not in line]
    if "numbered list" in call.last:
        return "\n".join(f"{i}. {WORDINGS[0].format(camp)}" for i, camp in enumerate(CAMPS, 1))
    camp = camp_of(" ".join(line * (1 + line.split("<")[0].count(",")) for line in liked))
    cited = [line[1 : line.index("]")] for line in liked if camp in line][:2]
    return f"Statement: {WORDINGS[len(call.last) % 4].format(camp)}\nSources: {', '.join(cited)}, 999"


def singly(call):
    """A list's questions, each as the call that would ask it alone."""
    persona = call.last.partition("\nA. <s>")[0]
    scale = "digit" if "A: 4" in call.prompt else "word"
    for letter, text in listed(call):
        last = f"{persona}\nStatement: <statement>{text}</statement>"
        yield letter, Call({"messages": [{"content": scale}, {"content": last}]}, {}, call.number)


def answering_lists(script):
    """The script, made to answer lists as it answers single questions. Alone, it cannot."""
    return lambda call: (
        "\n".join(f"{letter}: {script(one)}" for letter, one in singly(call))
        if is_list(call)
        else script(call)
    )


def town_model(call):
    if is_repeat_check(call):
        first, second = call.last.splitlines()
        return "Same" if camp_of(first) == camp_of(second) else "Different"
    return judge(call) if is_approval(call) else write(call)


class InProcess:
    """A script as a chat model object, for tests that need many calls and no server."""

    def __init__(self, script=town_model):
        self.script, self.calls = script, []

    def invoke(self, messages):
        call = Call(
            {"messages": [{"role": role, "content": text} for role, text in messages]}, {}, len(self.calls)
        )
        self.calls.append(call)
        return SimpleNamespace(text=self.script(call))
