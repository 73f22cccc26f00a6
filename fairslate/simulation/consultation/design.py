"""Every setting of a simulated consultation: one class for each table of a scenario file."""

import logging
from collections.abc import Callable, Mapping
from datetime import date, time
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from fairslate.agents.rules import RULES, rule_of
from fairslate.oracles.proxies import PROXIES

FORMAT = 1
#: People × statements. Each pair takes some tens of bytes.
MOST_CELLS = 500_000_000

Share = Annotated[float, Field(ge=0, le=1)]
Positive = Annotated[float, Field(gt=0)]
Shown = Literal["both", "explicit", "implicit", "none"]


class UnknownChoice(ValueError):
    """A name that a setting does not offer. It carries the names on offer, for the suggestion."""

    def __init__(self, choices: tuple[str, ...]) -> None:
        super().__init__("unknown name")
        self.choices = choices


def _name_or_own(*names: str) -> AfterValidator:
    """Accept one of `names` or, from Python, the user's own function, class or object."""

    def check(value: Any) -> Any:
        from_a_file = isinstance(value, str | int | float | list | dict | date | time) or value is None
        if from_a_file and value not in names:
            raise UnknownChoice(names)
        return value

    return AfterValidator(check)


def _current_routing(routing: Any) -> Any:
    """Format 1 could name `divisive`, which did no better than `random`, and now opens as that."""
    if isinstance(routing, str) and routing == "divisive":
        logging.getLogger("fairslate").warning("The routing `divisive` is gone, so `random` is used.")
        return "random"
    return routing


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


class Camp(Section):
    share: Annotated[float, Field(gt=0)] | None = None
    centre: list[float] | None = None
    spread: Annotated[float, Field(ge=0)] = 0.2
    view: str = ""


def _three_camps() -> dict[str, Camp]:
    return {"first": Camp(share=0.5), "second": Camp(share=0.3), "third": Camp(share=0.2)}


class PopulationDesign(Section):
    kind: Annotated[Any, _name_or_own("camps", "twin", "world", "respondents")] = "camps"
    n: Annotated[int, Field(ge=2, le=2_000_000)] = 500
    camps: dict[str, Camp] = Field(default_factory=_three_camps, min_length=1)
    axes: list[str] = Field(default=["new housing", "room for cars"], min_length=1, max_length=20)
    attributes: dict[str, Annotated[list[str], Field(min_length=2)]] = {}
    correlation: Share = 0.6
    reach: Positive = 0.7
    fuzz: Annotated[float, Field(ge=0)] = 0.08
    platitudes: Share = 0.0
    source: Any = None
    clusters: Annotated[int, Field(ge=1, le=12)] = 3
    proxy: Annotated[Any, _name_or_own(*PROXIES)] = "votes"
    persona: Shown = "both"
    held_back: Share = 0.5
    hidden: Annotated[float, Field(ge=0, le=0.9)] = 0.0
    world: Any = "boxes"
    options: dict[str, Any] = {}
    statements: Annotated[int, Field(ge=1, le=5000)] = 60

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if isinstance(self.kind, str) and self.kind in ("twin", "respondents") and self.source is None:
            raise ValueError(f'`kind = "{self.kind}"` needs `source`, the path of a conversation')
        if isinstance(self.world, int | float | list | dict | date | time):
            raise ValueError(f"`world` should be the name of a world, not {self.world!r}")
        for name, camp in self.camps.items():
            if camp.centre is not None and len(camp.centre) != len(self.axes):
                raise ValueError(
                    f"camps.{name}.centre needs {len(self.axes)} numbers, one for each of `axes`"
                )
        given = [camp.share for camp in self.camps.values() if camp.share is not None]
        if len(given) == len(self.camps) and abs(sum(given) - 1) > 0.011:
            raise ValueError(
                f"the camps' shares add up to {sum(given):g}, not 1; "
                "correct them, or leave one out and that camp takes the rest"
            )
        if len(given) < len(self.camps) and sum(given) >= 1:
            raise ValueError("the shares given leave nobody for the camps without one")
        return self


class NetworkDesign(Section):
    kind: Annotated[Any, _name_or_own("small-world", "scale-free", "blocks", "edges")] = "small-world"
    degree: Annotated[int, Field(ge=2, le=200)] = 6
    rewire: Share = 0.1
    homophily: Share = 0.8
    edges: str | None = None

    @model_validator(mode="after")
    def _has_edges(self) -> Self:
        if isinstance(self.kind, str) and (self.kind == "edges") != (self.edges is not None):
            raise ValueError('`kind = "edges"` and `edges`, the path of an edge list, go together')
        return self


class InfluenceDesign(Section):
    rule: Annotated[Any, _name_or_own("none", "friedkin-johnsen", "bounded-confidence")] = "none"
    susceptibility: Share = 0.5
    confidence: Positive = 0.6
    slate_pull: Share = 0.0


class Habits(Section):
    """A group's own rates and class. What it leaves out comes from `behaviour`."""

    turnout: Share | None = None
    arrival: Share | None = None
    dropout: Share | None = None
    writing: Share | None = None
    passing: Share | None = None
    participant: Annotated[Any, _name_or_own("sincere")] = None


class BehaviourDesign(Section):
    turnout: Share = 1.0
    arrival: Share = 1.0
    dropout: Share = 0.0
    writing: Share = 0.05
    passing: Share = 0.0
    groups: dict[str, Habits] = {}
    participant: Annotated[Any, _name_or_own("sincere")] = "sincere"


class ModeratorDesign(Section):
    k: Annotated[int, Field(ge=1, le=50)] = 5
    process: Annotated[Any, _name_or_own(*(name for name in RULES if not rule_of(name).needs_writer))] = (
        "balanced"
    )
    sample_size: Annotated[int, Field(ge=1)] | None = None
    settings: dict[str, Any] = {}
    fill: bool = True
    generates: Annotated[int, Field(ge=0, le=100)] = 0
    revises: Annotated[int, Field(ge=0, le=50)] = 0
    critics: Annotated[int, Field(ge=1, le=100)] = 3
    routing: Annotated[
        Any, BeforeValidator(_current_routing), _name_or_own("random", "popular", "adaptive")
    ] = "random"
    attention: Annotated[int, Field(ge=1, le=1000)] = 5
    opening: Annotated[int, Field(ge=0, le=5000)] = 10
    intake: Annotated[int, Field(ge=0, le=1000)] = 5
    deduplicate: bool = True
    agent: Annotated[Any, _name_or_own("standard")] = "standard"


class GenerationDesign(Section):
    """The queries behind `moderator.generates` and `moderator.revises`."""

    sample_size: Annotated[int, Field(ge=1)] | None = None
    limit: Annotated[int, Field(ge=1)] | None = None
    vc_dimension: Annotated[int, Field(ge=0, le=10_000)] | None = None
    delta: Annotated[float, Field(gt=0, lt=1)] = 0.05
    constant: Positive = 1.0
    noise: Share = 0.0
    strength: Share = 1.0

    @model_validator(mode="after")
    def _one_size(self) -> Self:
        if self.sample_size is not None and self.vc_dimension is not None:
            raise ValueError("give `sample_size`, or `vc_dimension` to work it out from, not both")
        return self


_ORACLES = ("vote-model", "votes-only", "exact", "garbage", *PROXIES)


class OracleDesign(Section):
    approval: Annotated[Any, _name_or_own(*_ORACLES)] = "vote-model"
    persona: Shown = "both"
    noise: Share = 0.0
    bias: Share = 0.0
    biased_against: str | None = None

    @model_validator(mode="after")
    def _has_target(self) -> Self:
        if self.bias and self.biased_against is None:
            raise ValueError("`bias` needs `biased_against`, the group that the oracle misreads")
        return self


class Flood(Section):
    camp: str
    copies: Annotated[int, Field(ge=0, le=10_000)] = 10


class Fakes(Section):
    camp: str
    share: Annotated[float, Field(ge=0, le=5)] = 0.1


class Withhold(Section):
    camp: str
    share: Share = 1.0
    popular: Share = 0.4


class BadActors(Section):
    flood: Flood | None = None
    fakes: Fakes | None = None
    withhold: Withhold | None = None


class VerificationDesign(Section):
    panel: Annotated[int, Field(ge=0)] = 0
    challengers: Annotated[int, Field(ge=0, le=200)] = 10
    write_ins: Annotated[int, Field(ge=0, le=200)] = 5


class ReportDesign(Section):
    measures: list[str] = Field(default=["represented", "jr"], min_length=1)


class Design(Section):
    """A whole scenario, checked. Make one with `load_design`, and vary it with `changed`."""

    format: Literal[1] = 1
    question: str = ""
    seed: Annotated[int, Field(ge=0)] = 0
    rounds: Annotated[int, Field(ge=1, le=1000)] = 8
    repeats: Annotated[int, Field(ge=1, le=10_000)] = 1
    population: PopulationDesign = PopulationDesign()
    network: NetworkDesign = NetworkDesign()
    influence: InfluenceDesign = InfluenceDesign()
    behaviour: BehaviourDesign = BehaviourDesign()
    moderator: ModeratorDesign = ModeratorDesign()
    generation: GenerationDesign = GenerationDesign()
    oracles: OracleDesign = OracleDesign()
    bad_actors: BadActors = BadActors()
    verification: VerificationDesign = VerificationDesign()
    measures: dict[str, Callable[..., Any]] = {}
    report: ReportDesign = ReportDesign()
    sweep: dict[str, Annotated[list[Any], Field(min_length=1)]] = {}

    @model_validator(mode="after")
    def _seats_fit(self) -> Self:
        if self.moderator.k > self.population.n:
            raise ValueError("moderator.k is larger than population.n; ask for fewer seats than people")
        each_round = self.moderator.intake + self.moderator.generates + self.moderator.revises
        statements = self.moderator.opening + self.rounds * each_round
        if self.population.n * statements > MOST_CELLS:
            raise ValueError(
                f"{self.population.n:,} people on up to {statements:,} statements will not fit in memory; "
                "lower population.n, rounds or moderator.intake"
            )
        return self


def as_tables(value: Any) -> Any:
    """A design as nested dictionaries. Unlike `model_dump`, this leaves users' own objects as they are."""
    if isinstance(value, Section):
        # With no seed of its own, a Mesa model draws one. With no n, every respondent takes part.
        unset = {
            "seed",
            *(["n"] if getattr(value, "kind", None) == "respondents" else []),
        } - value.model_fields_set
        return {name: as_tables(item) for name, item in value if item is not None and name not in unset}
    if isinstance(value, Mapping):
        return {name: as_tables(item) for name, item in value.items()}
    return value
