"""Figures. Every function takes `ax=`, draws on it or on a new figure, and returns the axes."""

from fairslate.core.names import lazy_exports

_MODULES = {
    "opinion_map": "slates",
    "group_heatmap": "slates",
    "coverage_by_k": "slates",
    "uncovered_by_k": "slates",
    "represented_against_lift": "holdout",
    "likeness_against_blind_lift": "holdout",
    "failure_curves": "sampling",
    "sample_needed": "sampling",
    "violations_by_size": "laboratory",
    "violations_by_queries": "laboratory",
    "coverage_curves": "laboratory",
    "noise_decay": "laboratory",
    "share_of_optimum": "laboratory",
    "rule_curves": "rules",
    "by_round": "rounds",
    "by_setting": "rounds",
    "seats_against_share": "rounds",
    "social_network": "society",
    "uncovered_people": "society",
    "method_accuracy": "prediction",
    "confusion": "comparison",
    "option_ranking": "comparison",
    "preference_graph": "comparison",
}
__all__ = list(_MODULES)
__getattr__ = lazy_exports(__name__, _MODULES)
__dir__ = __all__.copy
