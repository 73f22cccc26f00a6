"""`sampling-bound`: how many people must a generative query see?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Annotated

from fairslate.agents.procedure import check_seats
from fairslate.analysis.vc_dimension import vc_dimension
from fairslate.core.errors import InputError
from fairslate.experiments.sampling_curves import Curve, measure_curves
from fairslate.experiments.sampling_findings import findings
from fairslate.experiments.settings import Chance, Count, Counts
from fairslate.experiments.study import Findings, Lab, Study
from fairslate.experiments.trials import Named, approvals_of, check_processes, predicted_note
from fairslate.scenarios.synthetic.finite import FiniteWorld
from fairslate.scenarios.synthetic.spatial import Intervals
from fairslate.scenarios.synthetic.tables import check_people
from fairslate.scenarios.synthetic.worlds import options_of
from fairslate.simulation.sweep.grid import label_of


@dataclass(frozen=True)
class SamplingSettings:
    worlds: Annotated[
        tuple[Named, ...], "worlds to run on; with no input, boxes, threshold, blocks and trees"
    ] = ()
    process: Annotated[Named, "sampled, or jr, ejr or balanced with sampling"] = "sampled"
    k: Annotated[Counts, "seats"] = (2, 3, 5, 7, 10)
    d: Annotated[Counts, "VC dimensions, for the worlds that take d"] = (1, 3, 6, 12)
    dimensions: Annotated[Counts, "dimensions of the boxes, whose d is twice that"] = (1, 2, 3)
    n: Annotated[Count, "people in a world; an input keeps its own number"] = 100_000
    scale_n: Annotated[tuple[Count, ...], "other population sizes to try"] = (10_000, 1_000_000)
    scale_k: Annotated[tuple[Count, ...], "the seats to try them with, if among k"] = (5,)
    delta: Annotated[Chance, "the failure rate to reach"] = 0.05
    other_deltas: Annotated[tuple[Chance, ...], "more rates for the table, if the runs can show them"] = (
        0.1,
        0.01,
    )
    populations: Annotated[Count, "populations drawn for each setting"] = 25
    runs: Annotated[Count, "runs on each population at each sample size"] = 8

    def __post_init__(self) -> None:
        if self.populations < 2:
            raise InputError("Intervals need 2 populations or more. Raise populations.")
        if self.populations * self.runs * self.delta < 1:
            raise InputError(
                f"{self.populations * self.runs:,} runs a size cannot show a failure rate of {self.delta:g}. "
                f"Raise populations or runs until their product is {1 / self.delta:,.0f} or more."
            )

    @property
    def deltas(self) -> list[float]:
        visible = [delta for delta in self.other_deltas if self.populations * self.runs * delta >= 2]
        return list(dict.fromkeys([self.delta, *visible]))


def run(settings: SamplingSettings, lab: Lab) -> Findings:
    check_processes((settings.process,))
    main = list(_curves(settings, lab))
    scaled = [
        replace(curve, n=n)
        for curve in _typical(main)
        if curve.k in ([k for k in settings.scale_k if k in settings.k] or settings.k[:1])
        for n in settings.scale_n
        if n != curve.n
    ]
    for curve in [*main, *scaled]:
        check_seats(curve.k, curve.n)
        check_people(curve.n)
    rows = measure_curves(lab, [*main, *scaled], settings.populations, settings.runs, settings.deltas)
    found = findings(rows, main, _typical(main), settings.deltas, lab.seed)
    return replace(found, summary=[*found.summary, *predicted_note(list(lab.datasets))])


def _curves(settings: SamplingSettings, lab: Lab) -> Iterator[Curve]:
    for dataset in lab.datasets:
        pool = approvals_of(dataset)
        d = vc_dimension(pool).high  # The theorem needs an upper bound.
        yield from (Curve(dataset.name, k, d, pool.n, pool, settings.process) for k in settings.k)
    for source in settings.worlds or (() if lab.datasets else ("boxes", "threshold", "blocks", "trees")):
        name = str(label_of(source))
        for d in _dimensions(source, settings):
            curves = [Curve(name, k, d, settings.n, source, settings.process) for k in settings.k]
            # A world that cannot be built is refused now, not once in each of its cells.
            largest = max(curves, key=lambda curve: curve.k)
            replace(largest, n=min([settings.n, *settings.scale_n])).build(0)
            yield from curves


def _dimensions(source: Named, settings: SamplingSettings) -> Sequence[int]:
    name, *options = source.split(":") if isinstance(source, str) else [""]
    if fixed := {option.partition("=")[0] for option in options} & {"n", "k", "d", "dimensions", "seed"}:
        raise InputError(
            f"The study varies {min(fixed)} itself. Take it out of {source!r}, and use [[--set]]."
        )
    if name == "boxes":
        return [2 * dimensions for dimensions in settings.dimensions]
    if name in ("threshold", "random") and max(settings.d) > 16:
        raise InputError(f"The {name} world has 2ᵈ statements, so d can be at most 16.")
    if name == "random" or "d" in options_of(source):
        return settings.d
    world = Curve(name, settings.k[0], 1, min(settings.n, 4000), source).build(0)
    if isinstance(world, Intervals):
        return [2]
    if not isinstance(world, FiniteWorld) and not name:
        if len(settings.d) > 1:
            raise InputError(
                f"The world {label_of(source)} takes no d, so it cannot be swept over d. "
                "Give its VC dimension alone, as in [[--set d=6]]."
            )
        return settings.d
    if not isinstance(world, FiniteWorld):
        raise InputError(f"{name} is built to have no small VC dimension. Try `experiment overshadowing`.")
    return [world.size.bit_length() - 1]


def _typical(curves: Sequence[Curve]) -> list[Curve]:
    """Each world's curves at the d nearest to 6, which is the paper's example."""
    nearest = {c.world: c.d for c in sorted(curves, key=lambda curve: (-abs(curve.d - 6), curve.d))}
    return [curve for curve in curves if curve.d == nearest[curve.world]]


STUDY = Study(
    SamplingSettings,
    run,
    quick={
        "k": (2, 4),
        "d": (2, 6),
        "dimensions": (1,),
        "n": 4000,
        "scale_n": (),
        "populations": 5,
        "runs": 4,
    },
    question="How many people must a generative query see?",
    inputs=True,
)
