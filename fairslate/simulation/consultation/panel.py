"""Verification inside a simulation: a random panel votes on the ballot, and has the last word."""

from dataclasses import dataclass

import numpy as np

from fairslate.core.votes import AGREE, UNSEEN
from fairslate.simulation.consultation.measures import SlateScore, true_standing
from fairslate.simulation.consultation.town import Town
from fairslate.simulation.falsify import RealVote, put_to_the_vote, strongest_challengers


@dataclass(frozen=True, eq=False)
class PanelVerdict:
    """`ballot` numbers the statements voted on. `seats` is the adopted slate, or the fallback."""

    trial: RealVote
    ballot: tuple[int, ...]
    seats: tuple[int, ...]
    standing: SlateScore

    def columns(self) -> dict[str, float | None]:
        decided = self.trial.decision != "inconclusive"
        verified = self.standing.columns("verified_")
        del verified["verified_represented"], verified["verified_lift"]  # A fallback assigns nobody.
        return {"rejected": self.trial.decision == "rejected" if decided else None, **verified}


def hear_panel(model: Town, rng: np.random.Generator) -> PanelVerdict | None:
    """The panel is drawn from the whole population. Those whom the slate leaves out may write in."""
    design, belief, record = model.design.verification, model.moderator.belief, model.record
    assert belief is not None
    people = rng.permutation(model.population.n)[: design.panel]
    people = people[[model.participants[person] in model.agents for person in people]]
    if not len(people):
        return None
    panel = [model.participants[person] for person in people]
    slate = list(dict.fromkeys(belief.seats))
    rivals = strongest_challengers(
        belief.pool, belief.pool.columns_of(belief.slate.statements), design.challengers
    )
    ballot = slate + [int(belief.pool.statements[column].id) for column in rivals]

    def ask(numbers: list[int]) -> None:
        # Opinions may have moved since anyone last voted, so earlier votes do not count.
        record.votes[people[:, None], numbers] = UNSEEN
        model.collect_votes(panel, [numbers] * len(panel))

    ask(ballot)
    left_out = [agent for agent in panel if not (record.votes[agent.index, slate] == AGREE).any()]
    written: list[int] = []
    for agent in left_out[: design.write_ins]:
        # What is already posted may be written in too: the ballot is all that the panel sees.
        idea = model.truth.draft(agent.person, rng, said={model.truth.ideas[j].key for j in ballot + written})
        if idea is not None:
            written += [int(statement.id) for statement in model.post([(agent.index, idea)])]
    if written:
        ask(written)
    ballot += written

    votes = record.votes[people[:, None], ballot]
    statements, k = [record.statements[number] for number in ballot], model.design.moderator.k
    trial = put_to_the_vote(
        [a.id for a in panel], statements, votes == AGREE, votes != UNSEEN, range(len(slate)), k
    )
    seats = [ballot[column] for column in trial.fallback] if trial.decision == "rejected" else belief.seats
    return PanelVerdict(
        trial, tuple(ballot), tuple(seats), true_standing(model.truth, record.statements, seats, k)
    )
