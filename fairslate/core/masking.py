"""The record of what was masked in a scenario, and of what may be quoted from it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from fairslate.core.files import write_csv

FORMAT = 1


@dataclass(frozen=True)
class MaskedText:
    """A text as it now reads, with the kind of each detail that was taken out. The details are not kept."""

    participant: str
    question: str
    kinds: tuple[str, ...]
    text: str


def _anything(text: str) -> bool:
    return True


@dataclass(frozen=True)
class Masking:
    """`names_checked` is false where names could not be looked for, or the user kept the details.

    `may_quote(text)` is false for an insult, a withheld text, and a text that may hold an unmasked name.
    """

    texts: tuple[MaskedText, ...] = ()
    names_checked: bool = False
    may_quote: Callable[[str], bool] = _anything

    @property
    def count(self) -> int:
        """The number of details that were masked."""
        return sum(len(each.kinds) for each in self.texts)

    def save(self, folder: Path) -> None:
        """Write `masked.csv`, by which an officer can find each text in the original, if there are any."""
        if self.texts:
            rows = (
                (each.participant, each.question, ", ".join(each.kinds), each.text, FORMAT)
                for each in self.texts
            )
            write_csv(folder / "masked.csv", ("participant", "question", "masked", "text", "format"), rows)
