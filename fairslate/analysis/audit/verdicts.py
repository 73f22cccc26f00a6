"""The full audit of a slate: each axiom's verdict, coverage and the margin."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any

from fairslate.agents.processes.words import costs_of
from fairslate.analysis.audit.completions import audit_people
from fairslate.analysis.audit.voices import Voice
from fairslate.core import axioms
from fairslate.core.axioms import Verdict, Witness
from fairslate.core.intervals import Interval
from fairslate.core.names import unknown
from fairslate.core.notebook import html_table
from fairslate.core.pool import Pool
from fairslate.core.quota import Quota
from fairslate.core.slate import Slate
from fairslate.core.weights import effective_size

if TYPE_CHECKING:
    import pandas as pd

#: Each axiom's key, and its name in print.
AXIOMS = {"jr": "JR", "ejr_plus": "EJR+", "ejr": "EJR", "pjr": "PJR", "bjr": "BJR", "cost_bjr": "Cost-BJR"}
_FOR_SEATS = [key for key in AXIOMS if key != "cost_bjr"]
USUAL = ("jr", "ejr_plus", "bjr")


@dataclass(frozen=True, repr=False)
class Audit:
    """A verdict is None if it was not checked. Where it was asked for, `unchecked` says why.

    `coverage` is the share who approve something on the slate. `largest_uncovered` is the most of the
    others who share one statement, or None if they approve nothing at all. Verdicts were checked against
    `checked` statements, which leaves out the slate's `near_duplicates`. `twin_of` gives the slate
    statement that each of those repeats. `voices` sets each camp's seats beside its size, where the votes
    show camps. With survey weights, the shares are weighted,
    and `effective_n` is Kish's effective sample size.

    Where some votes are predicted, `jr`, `ejr_plus`, `coverage` and `largest_uncovered` are about the real
    people, and `coverage_range` is set. The other verdicts, and all those in `on_levels`, are about the
    approvals that the process was given, which is where its promises hold.
    """

    n: int
    k: int
    jr: Verdict | None
    ejr_plus: Verdict | None
    bjr: Verdict | None
    ejr: Verdict | None
    coverage: float
    largest_uncovered: Witness | None
    checked: int
    near_duplicates: tuple[str, ...] = ()
    twin_of: Mapping[str, str] = field(default_factory=dict)
    pjr: Verdict | None = None
    unchecked: Mapping[str, str] = field(default_factory=dict)
    voices: tuple[Voice, ...] = ()
    effective_n: float | None = None
    cost_bjr: Verdict | None = None
    coverage_range: Interval | None = None
    on_levels: Mapping[str, Verdict] = field(default_factory=dict)

    def __repr__(self) -> str:
        said = [f"{AXIOMS[key]} {each.outcome}" for key, each in self.verdicts.items()]
        said += [f"{AXIOMS[key]} not checked ({why})" for key, why in self.unchecked.items()]
        return f"<Audit: {', '.join(said)}>"

    def to_frame(self) -> "pd.DataFrame":
        """A row for each axiom that was asked for."""
        return verdict_frame(self.verdicts, self.unchecked)

    def _repr_html_(self) -> str:
        rows = [(AXIOMS[key], each.outcome, each.witness or "") for key, each in self.verdicts.items()]
        rows += [(AXIOMS[key], "not checked", why) for key, why in self.unchecked.items()]
        return html_table(f"{self.n:,} people, {self.k} seats", ("axiom", "verdict", "witness"), rows)

    @property
    def plausible(self) -> Mapping[str, float]:
        """The chance that each axiom holds, where that rests on predicted votes."""
        return {axiom: each.chance for axiom, each in self.verdicts.items() if each.chance is not None}

    @property
    def quota(self) -> int:
        """The fewest people who are entitled to a seat: n/k, rounded up."""
        return Quota(self.n, self.k).needed()

    @property
    def margin(self) -> float:
        """The largest cohesive uncovered coalition over n/k. JR holds while it is under 1."""
        if (largest := self.largest_uncovered) is None:
            return 0.0
        return Quota(self.n, self.k).share(largest.size) if largest.share is None else largest.share * self.k

    @property
    def one_sided(self) -> bool | None:
        """Whether it speaks for some camp, and not for another that is owed a seat. None without camps."""
        if not self.voices:
            return None
        return any(each.heard for each in self.voices) and any(each.left_out for each in self.voices)

    @property
    def verdicts(self) -> Mapping[str, Verdict]:
        return {axiom: verdict for axiom in AXIOMS if (verdict := getattr(self, axiom)) is not None}

    def to_json(self) -> dict[str, Any]:
        """The verdicts alone."""
        return dict.fromkeys(USUAL) | {axiom: verdict.to_json() for axiom, verdict in self.verdicts.items()}

    def scope_json(self) -> dict[str, Any]:
        """What the verdicts rest on, and how close they were."""
        return {
            "statements_checked": self.checked,
            "near_duplicates": list(self.near_duplicates),
            "twin_of": dict(self.twin_of),
            "coverage": self.coverage,
            "coverage_range": self.coverage_range and self.coverage_range.to_json(),
            "largest_uncovered": self.largest_uncovered and self.largest_uncovered.to_json(),
            "margin": self.margin,
            "plausible_completions": dict(self.plausible) or None,
            "camps": [asdict(each) for each in self.voices],
            "one_sided": self.one_sided,
            "effective_n": self.effective_n,
        }


def verdict_frame(verdicts: Mapping[str, Verdict], unchecked: Mapping[str, str]) -> "pd.DataFrame":
    import pandas as pd

    rows: list[dict[str, Any]] = [
        {
            "axiom": axiom,
            "holds": verdict.holds,
            "chance": verdict.chance,
            **(verdict.witness.to_json() if verdict.witness else {}),
        }
        for axiom, verdict in verdicts.items()
    ]
    rows += [{"axiom": axiom, "unchecked": why} for axiom, why in unchecked.items()]
    return pd.DataFrame(rows, columns=["axiom", "holds", "chance", "statement", "level", "size", "unchecked"])


def axiom_keys(names: str | Iterable[str]) -> list[str]:
    """The keys of axioms spelled as keys or as in print, such as `EJR+`."""
    listed = names.split(",") if isinstance(names, str) else names
    keys = [str(name).strip().lower().replace("+", "_plus").replace("-", "_") for name in listed]
    for key in keys:
        if key not in _FOR_SEATS:
            raise unknown("axiom", key, _FOR_SEATS)
    return keys


def audit_slate(
    pool: Pool, slate: Slate, wanted: Iterable[str] = USUAL, *, strict: bool = False, time_limit: float = 10.0
) -> Audit:
    """Check a slate against every statement of a pool. `time_limit` bounds each search."""
    keys, seats, k = set(wanted), pool.columns_of(slate.seats), slate.k
    ejr = pjr = bjr = cost_bjr = None
    if "ejr" in keys:
        from fairslate.analysis.audit.ejr import check_ejr

        ejr = check_ejr(pool, seats, k, strict=strict, time_limit=time_limit)
    if "pjr" in keys:
        from fairslate.analysis.audit.ejr import check_pjr

        pjr = check_pjr(pool, seats, k, strict=strict, time_limit=time_limit)
    if slate.words and slate.assignment is not None:
        held, costs = pool.columns_of(slate.held), costs_of(pool, slate.words)
        cost_bjr = axioms.check_cost_bjr(pool, held, slate.assignment, costs, slate.words, strict=strict)
    elif "bjr" in keys and slate.assignment is not None:
        bjr = axioms.check_bjr(pool, seats, slate.assignment, k, strict=strict)
    allowed = axioms.challengers(pool, seats, strict)
    largest = axioms.largest_uncovered(pool, seats, strict=strict)
    return Audit(
        n=pool.n,
        k=k,
        jr=largest.verdict(pool, k) if "jr" in keys else None,
        ejr_plus=axioms.check_ejr_plus(pool, seats, k, strict=strict) if "ejr_plus" in keys else None,
        bjr=bjr,
        ejr=ejr,
        pjr=pjr,
        cost_bjr=cost_bjr,
        coverage=1 - pool.weight_of(axioms.uncovered(pool, seats)) / pool.total,
        effective_n=None if pool.weights is None else effective_size(pool.weights),
        largest_uncovered=largest.witness(pool) if largest.size else None,
        checked=int(allowed.sum()),
        near_duplicates=tuple(pool.statements[column].id for column in (~allowed).nonzero()[0].tolist()),
        twin_of={
            pool.statements[twin].id: pool.statements[seat].id
            for seat in seats
            for twin in pool.twins(seat)
            if not allowed[twin]
        },
    )


def audit_for_people(
    pool: Pool, slate: Slate, wanted: Iterable[str], *, seed: int, strict: bool, time_limit: float = 10.0
) -> Audit:
    """`audit_slate`, with JR, EJR+ and coverage judged on the real people where some votes are predicted."""
    audit = audit_slate(pool, slate, wanted, strict=strict, time_limit=time_limit)
    if pool.draw is None:
        return audit
    people = audit_people(pool, slate, seed, strict)

    def between(verdict: Verdict | None) -> Verdict | None:
        """EJR and PJR follow from EJR+, and imply JR. Otherwise predictions cannot decide them."""
        if verdict is None or people.ejr_plus.holds or people.jr.holds is False:
            return verdict if verdict is None else people.ejr_plus or people.jr
        return Verdict(None, settle=people.ejr_plus.settle)

    return replace(
        audit,
        jr=None if audit.jr is None else people.jr,
        ejr_plus=None if audit.ejr_plus is None else people.ejr_plus,
        ejr=between(audit.ejr),
        pjr=between(audit.pjr),
        coverage=people.coverage.estimate,
        coverage_range=people.coverage,
        largest_uncovered=people.largest,
        on_levels=audit.verdicts,
    )
