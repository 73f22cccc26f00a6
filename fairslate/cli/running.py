"""What `run` and `demo` share: choose a slate, save it and show it."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fairslate.cli import console
from fairslate.core.files import check_writable

if TYPE_CHECKING:
    from fairslate.core.scenario import Scenario


def run_and_show(
    read: Callable[[], "Scenario"], out: Path, *, as_json: bool, save_approvals: bool = False, **options: Any
) -> None:
    """`options` are keywords of `fairslate.run`."""
    check_writable(out)
    with console.showing_progress():
        scenario = read()
        from fairslate.api.run import run

        result = run(scenario, **options)
        report = result.save(out, save_approvals=save_approvals)
    if as_json:
        console.print_json(result.to_json())
    else:
        from fairslate.cli.run_summary import show_result

        show_result(result, report)
