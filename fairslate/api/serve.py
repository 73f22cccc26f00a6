"""`fairslate.serve`: run a consultation."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from fairslate.core.errors import InputError
from fairslate.core.options import build_options, keywords_of, refuse_unknown
from fairslate.models import ModelSettings
from fairslate.server.app import Links, run_site
from fairslate.server.drafting import Drafter
from fairslate.server.options import ServeOptions


def serve(folder: str | Path, *, ready: Callable[[Links], object] = print, **options: Any) -> None:
    """Serve the consultation in a folder until interrupted. A finished run's folder gets a final round.

    `ready` is called with the `url` and `organiser_url` once they work. The other keywords are the
    command's options, such as `question`, `statements`, `port` and `llm`.
    """
    refuse_unknown(options, keywords_of(ServeOptions, ModelSettings))
    own, model = build_options(ServeOptions, options), build_options(ModelSettings, options)
    if model.dry_run:
        raise InputError("A live consultation has no dry run. Bound its cost with [[--max-calls]].")
    run_site(Path(folder), own, None if model.llm is None else Drafter(model), ready)
