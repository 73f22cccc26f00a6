"""Whether each camp has a voice on a slate. A slate can pass JR, EJR+ and BJR, and still take one side."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Voice:
    """A camp of `people` that is `owed` so many seats, and has `seats`.

    It is `heard` if some statement speaks for it, even one that speaks more for another camp.
    `statement` is the id of the one that sets it apart most, on the slate or off it, and `text` its words.
    """

    camp: str
    people: int
    share: float
    owed: float
    seats: int
    heard: bool
    statement: str | None
    text: str

    @property
    def left_out(self) -> bool:
        return self.owed >= 1 and not self.heard
