"""Small model-written inputs of every shape and format, and the ways in which people re-save them."""

import csv
import io
import json
from pathlib import Path

import openpyxl

from fairslate.core import bits

STATEMENTS = [
    "Close the café terrace at 10, and not later.",
    'Rename the "old" bridge; nobody calls it that.',
    "Spend €2m on buses.\nThey don’t run at night.",
]
PEOPLE = ["1", "2", "3", "4"]
VOTES = [[1, -1, 0], [1, 1, -1], [-1, 0, 1], [0, 1, 1]]
RATINGS = [[5, 1, 3], [4, 5, 2], [1, 3, 4], [2, 4, 5]]
DISTRICTS = ["Nörth", "South", "South", "Nörth"]
QUESTIONS = ["What should the town change?", "What should it keep, and why?"]
ANSWERS = [
    ["More buses, and cheaper ones.", "The café by the river; it’s lovely."],
    ['Fix the "old" bridge.\nThen paint it.', "The market, because it brings people in."],
    ["A pool would be good for children.", "Our library is the best in the county."],
    ["Fewer cars in the centre, please.", "Keep the parks as they are now."],
]


def _long(values):
    return [(PEOPLE[i], STATEMENTS[j], values[i][j]) for i in range(4) for j in range(3)]


TABLES = {
    "long": [["participant", "statement", "vote", "district"]]
    + [[*row, DISTRICTS[PEOPLE.index(row[0])]] for row in _long(VOTES)],
    "wide": [["participant", "district", *STATEMENTS]]
    + [[PEOPLE[i], DISTRICTS[i], *VOTES[i]] for i in range(4)],
    "ratings": [["participant", "statement", "rating", "explanation"]]
    + [[*row, f"I’d say {row[2]}, no more."] for row in _long(RATINGS)],
    "wide ratings": [["participant", *STATEMENTS]]
    + [[PEOPLE[i], *(f"{stars}/5" for stars in RATINGS[i])] for i in range(4)],
    "text": [["participant", "question", "text"]]
    + [[PEOPLE[i], QUESTIONS[j], ANSWERS[i][j]] for i in range(4) for j in range(2)],
    "wide text": [["participant", *QUESTIONS]] + [[PEOPLE[i], *ANSWERS[i]] for i in range(4)],
    "one column": [["text"]] + [[answer] for row in ANSWERS for answer in row],
}
POLIS = {
    "comments": [["timestamp", "comment-id", "author-id", "agrees", "disagrees", "moderated", "comment-body"]]
    + [[1500000000000, j, 1, 2, 1, 1, STATEMENTS[j]] for j in (2, 0, 1)],
    "votes": [["timestamp", "comment-id", "voter-id", "vote"]]
    + [[1500000002000 + i, j, int(PEOPLE[i]), VOTES[i][j]] for i in range(4) for j in range(3)]
    + [[1500000001000, 0, 1, -1]],
    "participants-votes": [["participant", "xid", "group-id", "n-votes", "0", "1", "2"]]
    + [[int(PEOPLE[i]), f"secret{i}", 0, 3, *VOTES[i]] for i in range(4)],
}
BALLOTS = {
    "a.abc.yaml": "description: Café vote\nprofile: [[0, 2], {1}, [], [0]]\n"
    "voter_weights: [2, 1, 1, 1]\nnum_cand: 4\n",
    "a.cat": "# TITLE: Café vote\n# DATA TYPE: cat\n# NUMBER ALTERNATIVES: 3\n# NUMBER VOTERS: 4\n"
    "# NUMBER CATEGORIES: 2\n# CATEGORY NAME 1: Yes\n# CATEGORY NAME 2: No\n# ALTERNATIVE NAME 1: Café\n"
    "# ALTERNATIVE NAME 2: Pool\n# ALTERNATIVE NAME 3: Park\n2: {1,3},2\n1: 2,{1,3}\n1: {},{1,2,3}\n",
    "a.pb": "META\nkey;value\ndescription;Café vote\nnum_projects;3\nnum_votes;3\nvote_type;approval\n"
    ""
    "PROJECTS\nproject_id;cost;name\n7;100;Café\n8;200;Pool\n9;50;Park\nVOTES\nvoter_id;vote;sex\na;7,9;F\nb;8;M\nc;;F\n",
}


def csv_text(rows, delimiter=",", ending="\n", quoting=csv.QUOTE_MINIMAL):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=ending, quoting=quoting).writerows(rows)
    return text.getvalue()


def save(path, rows, encoding="utf-8", **style):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(csv_text(rows, **style).encode(encoding))
    return path


def save_xlsx(path, rows, **more_sheets):
    book = openpyxl.Workbook()
    for sheet, held in [(book.active, rows), *((book.create_sheet(n), r) for n, r in more_sheets.items())]:
        for row in held:
            sheet.append(row)
    book.save(path)
    return path


def save_jsonl(path, rows):
    path.write_text("".join(json.dumps(dict(zip(rows[0], row, strict=True))) + "\n" for row in rows[1:]))
    return path


def save_polis(folder, *names, **changed):
    for name in names or ("comments", "votes"):
        save(folder / f"{name}.csv", changed.get(name, POLIS[name]))
    return folder


def _headers(rows, change):
    return [[change(name) if len(name) < 14 and name != "district" else name for name in rows[0]], *rows[1:]]


def _numbers(rows, spelling):
    return [[spelling.format(cell) if isinstance(cell, int) else cell for cell in row] for row in rows]


def _moved(rows):
    """The first column last, which leaves the order of the statements as it was."""
    return [[*row[1:], row[0]] for row in rows]


#: Each takes a path without a suffix and the clean rows, and returns the file that it wrote.
RESAVES = {
    "bom": lambda p, r: save(p.with_suffix(".csv"), r, "utf-8-sig"),
    "utf-16": lambda p, r: save(p.with_suffix(".txt"), r, "utf-16", delimiter="\t", ending="\r\n"),
    "utf-16 unmarked": lambda p, r: save(p.with_suffix(".csv"), r, "utf-16-be"),
    "windows-1252": lambda p, r: save(p.with_suffix(".csv"), r, "cp1252"),
    "semicolons": lambda p, r: save(p.with_suffix(".csv"), r, delimiter=";", quoting=int(len(r[0]) == 1)),
    "tabs": lambda p, r: save(p.with_suffix(".tsv"), r, delimiter="\t"),
    "crlf": lambda p, r: save(
        p.with_suffix(".csv"), [[str(c).replace("\n", "\r\n") for c in row] for row in r], ending="\r\n"
    ),
    "all quoted": lambda p, r: save(p.with_suffix(".csv"), r, quoting=csv.QUOTE_ALL),
    "blank rows": lambda p, r: save(
        p.with_suffix(".csv"), [[], r[0], [], *r[1:3], [""] * len(r[0]), *r[3:], []]
    ),
    "title": lambda p, r: save(p.with_suffix(".csv"), [["Town survey, spring"], [], *r]),
    "padded title": lambda p, r: save(p.with_suffix(".csv"), [["Survey"] + [""] * (len(r[0]) - 1), *r]),
    "upper case": lambda p, r: save(
        p.with_suffix(".csv"), _headers(r, lambda n: n.upper().replace("-", "_"))
    ),
    "spaced": lambda p, r: save(
        p.with_suffix(".csv"), _headers(r, lambda n: f" {n.title().replace('-', ' ')} ")
    ),
    "columns moved": lambda p, r: save(p.with_suffix(".csv"), _moved(r)),
    "empty columns": lambda p, r: save(p.with_suffix(".csv"), [[*row, "", ""] for row in r]),
    "1.0": lambda p, r: save(p.with_suffix(".csv"), _numbers(r, "{}.0")),
    "1,0": lambda p, r: save(
        p.with_suffix(".csv"), _numbers(r, "{},0"), delimiter=";", quoting=int(len(r[0]) == 1)
    ),
    "xlsx": lambda p, r: save_xlsx(p.with_suffix(".xlsx"), r),
    "xlsx with a title": lambda p, r: save_xlsx(p.with_suffix(".xlsx"), [["Survey"], [], *r]),
    "json lines": lambda p, r: save_jsonl(p.with_suffix(".jsonl"), r),
}


def matrix(scenario):
    """Participants × statements: the votes, ratings or approvals, with None for unseen."""
    if scenario.ballots is not None:
        return bits.unpack(scenario.ballots, scenario.n).T.astype(int).tolist()
    entries = scenario.ratings.entries if scenario.ratings and scenario.votes is None else scenario.votes
    if entries is None:
        return None
    rows = [[None] * scenario.m for _ in range(scenario.n)]
    for i, j, value in zip(entries.participant, entries.statement, entries.value, strict=True):
        rows[i][j] = int(value)
    return rows


def attributes(scenario):
    return {a.name: [a.values[code] if code >= 0 else None for code in a.codes] for a in scenario.attributes}


def content(scenario):
    """All that a scenario says, without how it was saved."""
    ratings = scenario.ratings
    return {
        "participants": list(scenario.participants),
        "statements": [(s.id, s.text, s.author) for s in scenario.statements],
        "matrix": matrix(scenario),
        "scale": ratings and (ratings.lowest, ratings.highest, ratings.approving, dict(ratings.explanations)),
        "attributes": attributes(scenario),
        "answers": scenario.answers,
        "set aside": [(aside.statement.id, aside.reason) for aside in scenario.set_aside],
    }
