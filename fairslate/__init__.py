"""Find k statements that represent many people in proportion, and show the proof."""

from typing import TYPE_CHECKING

from fairslate.core.names import lazy_exports
from fairslate.core.version import __version__ as __version__

if TYPE_CHECKING:
    from fairslate.agents.acting import ActingParticipant as ActingParticipant
    from fairslate.agents.acting_moderator import ActingModerator as ActingModerator
    from fairslate.agents.moderator import Moderator as Moderator
    from fairslate.agents.participant import Participant as Participant
    from fairslate.analysis.vc_dimension import vc_dimension as vc_dimension
    from fairslate.api.audit import audit as audit
    from fairslate.api.compare import compare as compare
    from fairslate.api.experiment import experiment as experiment
    from fairslate.api.export import export as export
    from fairslate.api.export import to_abcvoting as to_abcvoting
    from fairslate.api.finetune import finetune as finetune
    from fairslate.api.load import load as load
    from fairslate.api.predict import predict as predict
    from fairslate.api.restore import restore as restore
    from fairslate.api.run import run as run
    from fairslate.api.select import select as select
    from fairslate.api.serve import serve as serve
    from fairslate.api.simulate import simulate as simulate
    from fairslate.api.themes import themes as themes
    from fairslate.api.verify import verify as verify
    from fairslate.core.errors import FairslateError as FairslateError
    from fairslate.core.errors import InputError as InputError
    from fairslate.core.errors import ModelError as ModelError
    from fairslate.core.queries import ApprovalOracle as ApprovalOracle
    from fairslate.core.queries import GenerativeOracle as GenerativeOracle
    from fairslate.core.queries import Round as Round
    from fairslate.core.scenario import Scenario as Scenario
    from fairslate.core.statement import Statement as Statement
    from fairslate.preferences.personae import with_preferences as with_preferences
    from fairslate.scenarios.synthetic.population import Population as Population
    from fairslate.scenarios.synthetic.worlds import make_world as make_world
    from fairslate.simulation.consultation.model import Consultation as Consultation
    from fairslate.simulation.deliberation import Deliberation as Deliberation
    from fairslate.simulation.sweep import sweep as sweep

# Each name is imported when first used, since Mesa and matplotlib take a second to load.
_MODULES = {
    "load": "api.load",
    "run": "api.run",
    "select": "api.select",
    "themes": "api.themes",
    "audit": "api.audit",
    "verify": "api.verify",
    "serve": "api.serve",
    "restore": "api.restore",
    "simulate": "api.simulate",
    "experiment": "api.experiment",
    "sweep": "simulation.sweep",
    "predict": "api.predict",
    "finetune": "api.finetune",
    "compare": "api.compare",
    "with_preferences": "preferences.personae",
    "export": "api.export",
    "to_abcvoting": "api.export",
    "vc_dimension": "analysis.vc_dimension",
    "make_world": "scenarios.synthetic.worlds",
    "Scenario": "core.scenario",
    "Statement": "core.statement",
    "Round": "core.queries",
    "ApprovalOracle": "core.queries",
    "GenerativeOracle": "core.queries",
    "Participant": "agents.participant",
    "Moderator": "agents.moderator",
    "Deliberation": "simulation.deliberation",
    "ActingParticipant": "agents.acting",
    "ActingModerator": "agents.acting_moderator",
    "Consultation": "simulation.consultation.model",
    "Population": "scenarios.synthetic.population",
    "FairslateError": "core.errors",
    "InputError": "core.errors",
    "ModelError": "core.errors",
}
__all__ = list(_MODULES)
__getattr__ = lazy_exports(__name__, _MODULES)
__dir__ = __all__.copy
