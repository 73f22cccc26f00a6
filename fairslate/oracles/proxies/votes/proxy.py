"""The vote model as a proxy. It is the default one."""

from collections.abc import Sequence

import numpy as np

from fairslate.core.arrays import Floats
from fairslate.core.persona import Shown
from fairslate.core.scenario import Scenario
from fairslate.oracles.proxies import ApprovalQuestion, ProxyContext
from fairslate.oracles.proxies.forecast import Forecast
from fairslate.oracles.proxies.votes.pools import model_of, require_votes


class VotesProxy:
    """Predicts from how like people voted. It knows only the people and statements of its scenario."""

    def __init__(self, context: ProxyContext) -> None:
        self._context = context

    def forecast(self, scenario: Scenario) -> Forecast:
        require_votes(scenario)
        model = model_of(scenario, shown=Shown(self._context.persona))
        assert model is not None
        doubt = model.share_errors()[: scenario.m] if scenario.sampled else None
        return Forecast(scenario, model.chances, model.draw, model, doubt)

    def chances(self, questions: Sequence[ApprovalQuestion]) -> Floats:
        return look_up(self.forecast(self._context.scenario), questions)


def look_up(forecast: Forecast, questions: Sequence[ApprovalQuestion]) -> Floats:
    """The forecast's chance for each question, by ids, or NaN for a person or statement that it lacks."""
    rows = {who: row for row, who in enumerate(forecast.scenario.participants)}
    people = np.array([rows.get(each.persona.participant, -1) for each in questions], np.intp)
    columns = np.array([forecast.scenario.columns.get(each.statement.id, -1) for each in questions], np.intp)
    chances = np.full(len(questions), np.nan)
    for column in np.unique(columns[columns >= 0]):
        known = (columns == column) & (people >= 0)
        chances[known] = forecast.chances(np.array([column]), people[known])[0]
    return chances
