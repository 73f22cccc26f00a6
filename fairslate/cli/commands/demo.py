"""`fairslate demo`"""

from pathlib import Path

from fairslate.cli.options import (
    AsJson,
    Docx,
    Foreword,
    Out,
    PageLanguage,
    Pins,
    ProcessName,
    Seats,
    Seed,
    load_input,
)
from fairslate.cli.running import run_and_show


def command(
    k: Seats = 5,
    process: ProcessName = "balanced",
    seed: Seed = 0,
    out: Out = None,
    as_json: AsJson = False,
    pin: Pins = None,
    foreword: Foreword = None,
    docx: Docx = False,
    language: PageLanguage = None,
) -> None:
    """Run on a bundled, fictional town consultation.

    The files go to fairslate-demo, unless --out names another folder.
    """
    from fairslate.scenarios.bundled import town

    run_and_show(
        lambda: load_input(town(), {}),
        out or Path("fairslate-demo"),
        as_json=as_json,
        foreword=foreword,
        docx=docx,
        language=language,
        pin=pin,
        k=k,
        process=process,
        seed=seed,
    )
