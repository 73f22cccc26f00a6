"""The themes of every question, and the files that they are saved as."""

from collections.abc import Iterator
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import Any

from fairslate.core.files import staged_folder, write_csv, write_json, write_text
from fairslate.core.notebook import html_table
from fairslate.core.scenario import Source
from fairslate.core.version import __version__
from fairslate.keypoints import theme_list
from fairslate.keypoints.question import QuestionThemes
from fairslate.report.page import render

FORMAT = 1
COLUMNS = ("participant", "question", "text", "theme", "passage", "named_by")
NO_THEME, NO_ANSWER = "(no theme)", "(no answer)"


@dataclass(frozen=True, eq=False, repr=False)
class Themes:
    """`embeddings` and `namer` are the names of the models that were used, if any.

    `from_list` says that the facilitator gave a theme list, which `save` then leaves alone.
    """

    source: Source
    questions: tuple[QuestionThemes, ...]
    embeddings: str | None
    namer: str | None
    seed: int
    from_list: bool = False
    warnings: tuple[str, ...] = ()
    transcript: str = ""

    def __repr__(self) -> str:
        return (
            f"<Themes: {sum(len(each.themes) for each in self.questions)} in {len(self.questions)} questions>"
        )

    def _repr_html_(self) -> str:
        rows = ((q.question, t.label, t.named_by, t.people) for q in self.questions for t in q.themes)
        return html_table("What was raised", ("question", "theme", "named by", "people"), rows)

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "fairslate": __version__,
            "title": self.source.title,
            "embeddings": self.embeddings,
            "namer": self.namer,
            "seed": self.seed,
            "questions": [each.to_json() for each in self.questions],
            "warnings": list(self.warnings),
        }

    def rows(self) -> Iterator[tuple[str, ...]]:
        """A row of `COLUMNS` for each theme of each answer. An answer's first row is its main theme."""
        for each in self.questions:
            apart = dict.fromkeys(each.non_answers, NO_ANSWER)
            for number, letter in enumerate(each.letters, start=1):
                apart |= dict.fromkeys(letter.answers, f"(letter {number})")
            for position, answer in enumerate(each.answers):
                start, raised = (
                    (answer.participant, answer.question, answer.text),
                    each.raised.get(position, {}),
                )
                if position in apart or not raised:
                    yield *start, apart.get(position, NO_THEME), "", ""
                for number, passage in raised.items():
                    yield *start, each.themes[number].label, passage, each.themes[number].named_by

    def save(self, folder: str | Path) -> Path:
        """Write the page, `themes.csv`, `themes.json` and `theme-list.csv`, and return the page's path."""
        with staged_folder(folder, "themes", stale=["themes-transcript.jsonl"]) as scratch:
            write_text(scratch / "themes.html", render(__package__, "themes.html", result=self))
            write_json(scratch / "themes.json", self.to_json())
            write_csv(scratch / "themes.csv", COLUMNS, self.rows())
            if not self.from_list:
                listed = (replace(row, question=q.question) for q in self.questions for row in q.listed)
                rows = ((*astuple(row), theme_list.FORMAT) for row in listed)
                write_csv(scratch / "theme-list.csv", (*theme_list.FIELDS, "format"), rows)
            if self.transcript:
                write_text(scratch / "themes-transcript.jsonl", self.transcript)
        return Path(folder) / "themes.html"
