"""The ballot that takes a slate back to the people: its statements, and their strongest challengers."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal, TypeVar

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from fairslate.core.errors import InputError
from fairslate.core.files import write_csv, write_json
from fairslate.core.pool import Pool
from fairslate.core.slate import Slate
from fairslate.simulation.falsify import strongest_challengers

FORMAT = 1
CHALLENGERS = 10
_SAMPLE = 20_000
Model = TypeVar("Model", bound=BaseModel)


class BallotEntry(BaseModel):
    """A statement of the run, with the share of people that the run expected to agree with it."""

    model_config = ConfigDict(frozen=True)

    id: str
    text: str = ""
    origin: Literal["participant", "generated"] = "participant"
    role: Literal["slate", "challenger", "other"] = "slate"
    expected: float | None = None
    #: The seats that result.json gives it. They are not stored twice.
    seats: Annotated[int, Field(ge=0, exclude=True)] = 1


class Ballot(BaseModel):
    """`statements` holds every candidate, so that votes on any of them can be read. Some are `asked`."""

    model_config = ConfigDict(frozen=True)

    format: int = FORMAT
    k: Annotated[int, Field(ge=1)]
    statements: tuple[BallotEntry, ...]
    expected_coverage: float | None = None
    weighted: bool = False

    @property
    def asked(self) -> list[BallotEntry]:
        """In the input's order, which does not tell a voter what is on the slate."""
        return [entry for entry in self.statements if entry.role != "other"]

    def save(self, folder: str | Path) -> None:
        """Write ballot.csv to fill in, ballot-polis.csv to seed a conversation, and ballot.json."""
        folder = Path(folder)
        write_json(folder / "ballot.json", self.model_dump())
        titles = [f"[{entry.id}] {entry.text}".strip() for entry in self.asked]
        write_csv(folder / "ballot.csv", ["participant", *titles], [])
        seeds = ([entry.text or f"[{entry.id}]"] for entry in self.asked)
        write_csv(folder / "ballot-polis.csv", ["comment_text"], seeds)


def ballot_of(pool: Pool, slate: Slate, challengers: int = CHALLENGERS, settle: Sequence[str] = ()) -> Ballot:
    """The ballot for a slate that was chosen from this pool. The ids in `settle` are sure of a place."""
    seated = pool.columns_of(slate.statements)
    roles: dict[int, Literal["slate", "challenger", "other"]] = dict.fromkeys(seated, "slate")
    first = [pool.columns[each] for each in settle if each not in slate.ids]
    rivals = list(dict.fromkeys([*first, *strongest_challengers(pool, seated, challengers)]))
    roles |= dict.fromkeys(rivals[:challengers], "challenger")
    sample = np.arange(pool.n)[:: -(-pool.n // _SAMPLE)]
    chances = pool.chances(list(roles), sample)
    expected = dict(zip(roles, pool.mean(chances, sample).round(4).tolist(), strict=True))
    entries = tuple(
        BallotEntry(
            id=s.id, text=s.text, origin=s.origin, role=roles.get(j, "other"), expected=expected.get(j)
        )
        for j, s in enumerate(pool.statements)
    )
    coverage = 1 - pool.mean(np.prod(1 - chances[: len(seated)], axis=0), sample)
    return Ballot(
        k=slate.k,
        statements=entries,
        expected_coverage=round(float(coverage), 4),
        weighted=pool.weights is not None,
    )


class _Stored(BaseModel):
    format: int


class _Result(BaseModel):
    k: Annotated[int, Field(ge=1)]
    slate: list[BallotEntry]


def read_ballot(folder: str | Path) -> Ballot:
    """The ballot in a run's folder. The slate is the one in result.json, which is the one published."""
    folder = Path(folder)
    if folder.name in ("result.json", "ballot.json"):
        folder = folder.parent
    if not (folder / "result.json").is_file():
        raise InputError(f"{folder} holds no result.json. Give the folder that `fairslate run --out` wrote.")
    result = _read(folder / "result.json", _Result)
    slate = {entry.id: entry for entry in result.slate}
    if not (folder / "ballot.json").is_file():
        return Ballot(k=result.k, statements=tuple(slate.values()))
    stored = _read(folder / "ballot.json", Ballot)
    if {entry.id for entry in stored.statements if entry.role == "slate"} == slate.keys():
        seated = (e.model_copy(update={"seats": slate.get(e.id, e).seats}) for e in stored.statements)
        return stored.model_copy(update={"k": result.k, "statements": tuple(seated)})
    # Somebody edited the slate. The other statements are still worth knowing by id and text.
    known = {entry.id: entry for entry in stored.statements}
    demoted = {
        id: e.model_copy(update={"role": "challenger"}) for id, e in known.items() if e.role == "slate"
    }
    return Ballot(k=result.k, statements=tuple((known | demoted | slate).values()), weighted=stored.weighted)


def _read(path: Path, shape: type[Model]) -> Model:
    try:
        text = path.read_bytes().removeprefix(b"\xef\xbb\xbf")
        if (number := _Stored.model_validate_json(text).format) > FORMAT:
            raise InputError(
                f"{path} has format {number}, and this fairslate reads {FORMAT}. Upgrade fairslate."
            )
        return shape.model_validate_json(text)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    except ValidationError as error:
        problem = error.errors()[0]
        place = "".join(f"{part}: " for part in problem["loc"])
        raise InputError(
            f"{path} is not as `fairslate run` wrote it ({place}{problem['msg']}). Run it again."
        ) from None
