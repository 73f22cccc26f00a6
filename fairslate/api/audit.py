"""Check anybody's slate."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from fairslate.agents.procedure import Procedure, check_seats
from fairslate.agents.rules import Rule
from fairslate.agents.search.equal_groups import seat_equally
from fairslate.analysis.audit.verdicts import Audit, audit_for_people, axiom_keys
from fairslate.analysis.audit.voices import Voice
from fairslate.api.select import check_scenario, is_world
from fairslate.core.errors import InputError
from fairslate.core.options import build_options, keywords_of, refuse_unknown
from fairslate.core.pool import Pool
from fairslate.core.scenario import Scenario
from fairslate.core.slate import Slate
from fairslate.core.text import counted
from fairslate.models import ModelSettings
from fairslate.oracles.generative.settings import GenerationSettings
from fairslate.pipeline import naming
from fairslate.pipeline.evidence.kinds import gather_evidence
from fairslate.pipeline.naming import Ids
from fairslate.pipeline.options import RunOptions

if TYPE_CHECKING:
    from fairslate.analysis.audit.worlds import WorldAudit
    from fairslate.scenarios.synthetic.world import World

Names = str | Iterable[str]


@overload
def audit(
    scenario: Scenario, ids: Ids, k: int | None = ..., axioms: Names = ..., **options: Any
) -> Audit: ...
@overload
def audit(
    scenario: "World", ids: Ids, k: int | None = ..., axioms: Names = ..., **options: Any
) -> "WorldAudit": ...
def audit(  # type: ignore[misc]
    scenario: Any,
    ids: Ids,
    k: int | None = None,
    axioms: Names = ("jr", "ejr_plus"),
    *,
    strict: bool = False,
    seed: int = 0,
    time_limit: float = 10.0,
    out: str | Path | None = None,
    proxy: Any = None,
    persona: str = "both",
    **report: Any,
) -> "Audit | WorldAudit":
    """Check the statements with these ids against `jr`, `ejr_plus`, `ejr`, `pjr` and `bjr`, as named.

    k defaults to the number of ids. With `strict`, the slate's near-duplicates may challenge it.
    `time_limit` is the seconds that the search for `ejr` or `pjr` may take. For `bjr` it looks for equal
    groups, and also sets each camp's seats beside its size. `out` is a folder for the whole report, which
    takes the keywords of `Result.save`. A world is checked for JR and EJR+ against its whole universe.
    `proxy` and `persona` are as for `run`, and so is `llm`, for a proxy that asks a language model.

    >>> ballots = Scenario.from_approvals([[1, 1, 0], [1, 1, 0], [0, 0, 1], [0, 0, 1]])
    >>> audit(ballots, ["0", "1"]).jr
    Verdict(holds=False, witness=Witness(statement='2', level=1, size=2))
    """
    wanted, listed = axiom_keys(axioms), naming.split_ids(ids)
    refuse_unknown(report, ("foreword", "docx", "save_approvals", *keywords_of(ModelSettings)))
    model, settings = build_options(ModelSettings, report), GenerationSettings(proxy=proxy, persona=persona)
    report = {name: value for name, value in report.items() if name not in keywords_of(ModelSettings)}
    if model.dry_run:
        raise InputError("An audit has no dry run. Bound its cost with [[--max-calls]].")
    if out is None and any(report.values()):
        raise InputError("[[--foreword]] and [[--docx]] are for the report. Add [[--out]].")
    if is_world(scenario) and out is None:
        from fairslate.analysis.audit.worlds import audit_world

        if hard := {"ejr", "pjr"} & set(wanted):
            raise InputError(
                f"The {min(hard).upper()} audit needs a list of statements. Pass world.scenario()."
            )
        unchecked = {"bjr": "it needs a list of statements"} if "bjr" in wanted else {}
        return replace(audit_world(scenario, listed, k), unchecked=unchecked)
    check_scenario(scenario)
    listed = naming.ids_in(scenario, ids if isinstance(ids, str) else listed)
    if not listed and (k is None or out is not None):
        raise InputError("The slate is empty. Give its statements' ids, such as [[--slate 3,12,40]].")
    k = len(listed) if k is None else k
    check_seats(k, scenario.n)
    distinct = list(dict.fromkeys(listed))
    if len(distinct) > k:
        raise InputError(
            f"The slate has {counted(len(distinct), 'statement')}, but k = {k}. Raise [[-k]] or leave it out."
        )
    scenario = naming.with_candidates(scenario, distinct)
    procedure = Procedure(int(k), _GIVEN)  # type: ignore[arg-type]
    options = RunOptions(procedure, seed, strict, model, settings, model.open_ledger())
    evidence = gather_evidence(scenario, options, write=False)
    scenario, pool = evidence.scenario, evidence.pool
    slate = Slate(int(k), tuple(scenario.statements[scenario.columns[each]] for each in distinct))
    result = audit_for_people(pool, slate, wanted, seed=seed, strict=strict, time_limit=time_limit)
    if listed and ("bjr" in wanted or out is not None):
        seats = [pool.columns[each] for each in (listed if len(listed) <= k else distinct)]
        seated, bjr = seat_equally(pool, seats, int(k), strict)
        if out is not None:
            from fairslate.pipeline.assess import assess
            from fairslate.pipeline.choose import Choice

            whole = assess(evidence, Choice(seated), options, bjr)
            result = replace(whole.audit, ejr=result.ejr, pjr=result.pjr)
            replace(whole, audit=result).save(out, **report)
            return result
        result = replace(result, bjr=bjr, voices=_voices(scenario, pool, seated, seed))
    elif "bjr" in wanted:
        result = replace(result, unchecked={"bjr": "the slate is empty"})
    return result


def _voices(scenario: Scenario, pool: Pool, slate: Slate, seed: int) -> tuple[Voice, ...]:
    if scenario.real_votes is None:
        return ()
    from fairslate.analysis.slates.camps import has_camps
    from fairslate.analysis.slates.division import find_camps
    from fairslate.analysis.slates.reruns import cross_validate, sample_if_large

    counted = scenario if pool.copies is None else scenario.among((~pool.copies).nonzero()[0])
    reruns = cross_validate(sample_if_large(counted), Procedure(slate.k, thorough=False), seed)
    division = find_camps(scenario, pool) if reruns and has_camps(reruns, seed) else None
    return division.voices(slate) if division else ()


def given() -> None:
    """Names the process in the report on somebody else's slate."""


_GIVEN = Rule(
    given,
    "Somebody else chose this slate. People were then placed in the equal groups that suit it best.",
    needs_writer=True,
)
