"""Named studies. Adding one takes a module with a `STUDY`, and a line here."""

_HERE = "fairslate.experiments"

STUDIES = {
    "sampling-bound": f"{_HERE}.sampling_bound:STUDY",
    "overshadowing": f"{_HERE}.overshadowing:STUDY",
    "coverage": f"{_HERE}.coverage:STUDY",
    "representation": f"{_HERE}.representation:STUDY",
    "noise": f"{_HERE}.noise:STUDY",
    "logic": f"{_HERE}.logic:STUDY",
    "rules": f"{_HERE}.rules:STUDY",
    "holdout": f"{_HERE}.holdout:STUDY",
    "personae": f"{_HERE}.personae:STUDY",
    "approval-accuracy": f"{_HERE}.approval_accuracy:STUDY",
    "generation-quality": f"{_HERE}.generation_quality:STUDY",
    "exclusion": f"{_HERE}.exclusion:STUDY",
}
