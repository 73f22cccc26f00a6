"""The cost and accuracy of runs with a language model.

    python benchmarks/language_models.py [scale] [tokens] [local]

`local` needs the extra `local`, and takes minutes. None of them uses the cache.
"""

import json
import sys
import tempfile
from pathlib import Path

from measure import DATA, FAIRSLATE, command_cost, print_hardware, print_row

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))


def scale() -> None:
    """Calls and true value with a simulated judge that is wrong one time in five."""
    import fairslate
    from fairslate.agents.procedure import Procedure
    from fairslate.experiments.simulated_models import SimulatedModel
    from fairslate.pipeline.evidence.written import write_and_judge

    source, procedure = fairslate.load(DATA / "polis" / "american-assembly.bowling-green"), Procedure(5)
    for n, seed in ((1000, 0), (1000, 1), (1000, 2), (100_000, 0)):
        world = SimulatedModel.of(source, n, seed=seed)
        oracles = world.oracles()
        value = world.true_value(procedure.choose(write_and_judge(oracles, procedure).pool))
        calls, world.calls = world.calls, 0
        assert oracles.voted_on is not None
        unwritten = world.true_value(procedure.choose(oracles.voted_on))
        full = world.true_value(
            procedure.choose(write_and_judge(world.oracles(ask_everyone=True), procedure).pool)
        )
        where = f"n = {n:,}, seed {seed}"
        print_row(f"{where}: calls", f"{calls:,} ({world.calls:,} asking everyone)", "3,000", calls <= 3000)
        kept = f"{value / full:.1%} ({value:.3f} of {full:.3f}; {unwritten:.3f} writing nothing)"
        print_row(f"{where}: value kept", kept, "95%", value >= 0.95 * full)


def tokens() -> None:
    """Input tokens for a survey of 41 people, against a scripted server that answers at random."""
    import random

    import fairslate
    from tests.scripted_server import ScriptedServer
    from tests.scripted_town import is_approval, is_repeat_check, listed

    scenario = fairslate.load(DATA / "surveys" / "bowling-green-41")
    words = " ".join(answer.text for answer in scenario.answers).replace(".", "").split()

    def script(call):
        rng = random.Random(call.prompt)
        if is_repeat_check(call):
            return "Same" if rng.random() < 0.1 else "Different"
        if letters := listed(call):
            return "\n".join(f"{letter}: {rng.choice('12345')}" for letter, _ in letters)
        return rng.choice("12345") if is_approval(call) else f"Statement: {' '.join(rng.sample(words, 45))}."

    with ScriptedServer(script) as server:
        usage = fairslate.run(scenario, 5, **vars(server.settings())).usage
    size = sum(len(call.prompt.encode()) for call in server.calls)
    measured = f"{usage['input_tokens']:,} in {usage['model_calls']:,} calls ({size:,} bytes)"
    print_row(
        "bowling-green-41: input tokens, at 4 characters each",
        measured,
        "150,000",
        usage["input_tokens"] <= 150_000,
    )


def local() -> None:
    with tempfile.TemporaryDirectory() as folder:
        survey = DATA / "surveys" / "abortion" / "responses.csv"
        cost = command_cost(
            [*FAIRSLATE, "run", survey, "-k", 5, "--llm", "local", "--no-cache", "--json", "--out", folder]
        )
    print_row(
        "abortion, k = 5, --llm local", cost, "15 min, 8 GB", cost.seconds <= 900 and cost.megabytes <= 8000
    )
    for entry in json.loads(cost.output)["slate"]:
        print(f"  {entry['seats']} × {entry['origin']}: {entry['text']}")


if __name__ == "__main__":
    print_hardware()
    parts = {part.__name__: part for part in (scale, tokens, local)}
    for name in sys.argv[1:] or ("scale", "tokens"):
        parts[name]()
