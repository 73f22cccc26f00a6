"""The accuracy and cost of `fairslate compare` on CompSent-19 and College Confidential.

python benchmarks/compare.py [linear] [encoder] [prompting[=SPEC[,ROWS]]]
"""

import json
import sys
import tempfile
from pathlib import Path

from measure import DATA, FAIRSLATE, command_cost, print_hardware, print_row

TRAIN = DATA / "comparisons" / "compsent19" / "data.csv"
HELD_OUT = DATA / "comparisons" / "compsent19" / "held-out-data.csv"
COLLEGES = DATA / "comparisons" / "college-confidential.csv"
PROPOSALS = Path(__file__).parents[1] / "examples" / "proposals"
SAMPLE = 40


def measure(title, *arguments, macro=0.0, micro=0.0):
    cost = command_cost([*FAIRSLATE, "compare", *arguments, "--json"])
    result = json.loads(cost.output)
    figures = f"macro F1 {result['macro_f1']:.3f}, micro F1 {result['micro_f1']:.3f}"
    if result["four_class"]:
        figures += (
            f" (four classes: {result['four_class']['macro_f1']:.3f}, {result['four_class']['micro_f1']:.3f})"
        )
    met = result["macro_f1"] >= macro and result["micro_f1"] >= micro
    target = ", ".join(f"{name} ≥ {least}" for name, least in (("macro", macro), ("micro", micro)) if least)
    print_row(title, f"{figures}; {cost}", target, met if target else None)


def linear(_):
    measure("linear, CompSent-19", HELD_OUT, "--train", TRAIN, macro=0.69)
    measure("linear, College Confidential, 5 folds", COLLEGES, "--folds", 5)
    with tempfile.TemporaryDirectory() as model:
        # An input without labels makes it learn from the built-in examples.
        texts = (PROPOSALS / "comments.csv", "--options", PROPOSALS / "options.csv")
        command_cost([*FAIRSLATE, "compare", *texts, "--save-model", model])
        measure("linear, built-in examples, CompSent-19", HELD_OUT, "--method", model)
        measure("linear, built-in examples, College Confidential", COLLEGES, "--method", model)


def encoder(_):
    measure("encoder, CompSent-19", HELD_OUT, "--method", "encoder", "--train", TRAIN, macro=0.82, micro=0.90)


def prompting(setting):
    """In this process, since starting one for each variant would take longer than the variants do."""
    import fairslate

    spec, _, rows = setting.partition(",")
    sample = int(rows or SAMPLE)

    def run(title, source, method, **options):
        result = fairslate.compare(source, method, llm=spec or "local:google/flan-t5-base", **options)
        summarised = result.to_json()["summarised"]
        figures = f"macro F1 {result.macro_f1:.3f}, micro F1 {result.micro_f1:.3f}"
        print_row(
            f"{title}, {result.scores.n} rows",
            f"{figures}; {result.counts}; {summarised} summarised; {' '.join(result.effort)}",
        )

    for method in ("zero-shot", "zero-shot-long", "few-shot", "few-shot-long"):
        run(method, HELD_OUT, method, sample=sample, train=TRAIN if method.startswith("few") else None)
    run("zero-shot, both orders", HELD_OUT, "zero-shot", sample=sample, both_orders=True)
    run("ensemble", HELD_OUT, "ensemble", sample=sample, members="zero-shot,zero-shot-long")
    run(
        "colleges, zero-shot, summaries",
        COLLEGES,
        "zero-shot",
        summarise_over=25,
        sample=sample,
        domain="colleges",
    )


if __name__ == "__main__":
    print_hardware()
    for part in sys.argv[1:] or ["linear"]:
        name, _, setting = part.partition("=")
        {"linear": linear, "encoder": encoder, "prompting": prompting}[name](setting)
