"""Figures. Every function takes `ax=`, draws on it or on a new figure, and returns the axes."""

from fairslate.core.names import lazy_exports

_MODULES = {
    "opinion_map": "analysis.plots.slates",
    "group_heatmap": "analysis.plots.slates",
    "coverage_by_k": "analysis.plots.slates",
    "uncovered_by_k": "analysis.plots.slates",
    "likeness_against_blind_lift": "analysis.plots.holdout",
    "believed_against_real": "analysis.plots.personae",
    "by_persona": "analysis.plots.personae",
    "failure_curves": "analysis.plots.sampling",
    "sample_needed": "analysis.plots.sampling",
    "violations_by_size": "analysis.plots.laboratory",
    "violations_by_queries": "analysis.plots.laboratory",
    "coverage_curves": "analysis.plots.laboratory",
    "representation_curves": "analysis.plots.laboratory",
    "noise_decay": "analysis.plots.laboratory",
    "share_of_optimum": "analysis.plots.laboratory",
    "rule_curves": "analysis.plots.laboratory",
    "by_round": "analysis.plots.rounds",
    "by_setting": "analysis.plots.rounds",
    "seats_against_share": "analysis.plots.rounds",
    "social_network": "analysis.plots.society",
    "uncovered_people": "analysis.plots.society",
    "method_accuracy": "prediction.plots",
    "confusion": "preferences.plots",
    "option_ranking": "preferences.plots",
    "preference_graph": "preferences.plots",
}
__all__ = list(_MODULES)
__getattr__ = lazy_exports(__name__, _MODULES)
__dir__ = __all__.copy
