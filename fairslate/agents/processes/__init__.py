"""The processes by name. Each is a generator function that yields a `Round` at a time."""

PROCESSES = {
    "balanced": f"{__name__}.balanced:balanced",
    "jr": f"{__name__}.jr:jr",
    "ejr": f"{__name__}.ejr:ejr",
    "sampled": f"{__name__}.sampled:sampled",
    "exhaustive": f"{__name__}.exhaustive:exhaustive",
    "top": f"{__name__}.baselines:top",
    "random": f"{__name__}.baselines:random",
    "one-shot": f"{__name__}.one_shot:one_shot",
}

#: The axioms that each process guarantees when its oracles are exact and see everyone.
PROMISES = {
    "balanced": ("bjr", "jr"),
    "jr": ("jr",),
    "ejr": ("ejr_plus", "jr"),
    "exhaustive": ("jr",),
}
