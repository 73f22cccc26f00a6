"""The themes of every question, and the files that they are saved as."""

from collections.abc import Iterator, Mapping
from dataclasses import astuple, dataclass, field, replace
from pathlib import Path
from typing import Any

from fairslate.core.files import staged_folder, write_csv, write_json, write_text
from fairslate.core.notebook import html_table
from fairslate.core.scenario import Source
from fairslate.core.version import __version__
from fairslate.keypoints import theme_list
from fairslate.keypoints.edits import NO_ANSWER, NO_THEME
from fairslate.keypoints.question import QuestionThemes
from fairslate.report.page import render

FORMAT = 2
COLUMNS = (
    *("participant", "question", "text", "theme", "passage", "named_by"),
    *("side", "point", "point_by", "found_theme", "found_side"),
)
_WITHHELD = "(withheld)"


@dataclass(frozen=True, eq=False, repr=False)
class Themes:
    """The themes of each question. `embeddings`, `judge` and `namer` name the models that were used, if any.

    `revisions` gives the revision of each local model, by name, and `language` is the answers' code.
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
    judge: str | None = None
    language: str | None = None
    revisions: Mapping[str, str] = field(default_factory=dict)

    def __repr__(self) -> str:
        return (
            f"<Themes: {sum(len(each.themes) for each in self.questions)} in {len(self.questions)} questions>"
        )

    def _repr_html_(self) -> str:
        rows = (
            (each.question, theme.label, theme.people, point.text, point.side, round(point.people.estimate))
            if point
            else (each.question, theme.label, theme.people, "", "", "")
            for each in self.questions
            for theme in each.themes
            for point in theme.points or (None,)
        )
        return html_table("Key points", ("question", "theme", "raised by", "point", "side", "made by"), rows)

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "fairslate": __version__,
            "title": self.source.title,
            "embeddings": self.embeddings,
            "judge": self.judge,
            "revisions": dict(self.revisions),
            "language": self.language,
            "namer": self.namer,
            "seed": self.seed,
            "questions": [each.to_json() for each in self.questions],
            "warnings": list(self.warnings),
        }

    def rows(self) -> Iterator[tuple[str, ...]]:
        """A row of `COLUMNS` for each passage that has a theme. An answer's first row is its main theme."""
        for each in self.questions:
            for placing in each.placings:
                start = placing.participant, each.question, _WITHHELD if placing.withheld else placing.text
                if not placing.mentions:
                    apart = NO_THEME if placing.answered else NO_ANSWER
                    found = placing.found_theme or apart
                    yield *start, apart, "", "", placing.side, "", "", found, placing.found_side
                for mention in placing.mentions:
                    theme = each.themes[mention.theme]
                    point = None if mention.point is None else theme.points[mention.point]
                    made = (point.text, "model" if point.generated else "participant") if point else ("", "")
                    placed = theme.label, mention.passage, theme.named_by, placing.side, *made
                    yield *start, *placed, mention.found_theme, placing.found_side

    def save(self, folder: str | Path) -> Path:
        """Write the page, `themes.csv`, `themes.json` and `theme-list.csv`, and return the page's path."""
        with staged_folder(folder, "themes", stale=["themes-transcript.jsonl", "masked.csv"]) as scratch:
            write_text(scratch / "themes.html", render(__package__, "themes.html", result=self))
            write_json(scratch / "themes.json", self.to_json())
            write_csv(scratch / "themes.csv", COLUMNS, self.rows())
            if not self.from_list:
                listed = (replace(row, question=q.question) for q in self.questions for row in q.listed)
                rows = ((*astuple(row), theme_list.FORMAT) for row in listed)
                write_csv(scratch / "theme-list.csv", (*theme_list.FIELDS, "format"), rows)
            if self.source.masking:
                self.source.masking.save(scratch)
            if self.transcript:
                write_text(scratch / "themes-transcript.jsonl", self.transcript)
        return Path(folder) / "themes.html"
