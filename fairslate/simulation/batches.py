"""What both models need to work with Mesa's `batch_run`."""

import inspect
import traceback


def batch_iteration() -> int:
    """The iteration that `mesa.batch_run` is on, or 0 outside it.

    It tells a model nothing, and counts on the model to seed itself at random. Ours repeat themselves
    unless given another seed, so without this every iteration would be the same run.
    """
    for frame, _ in traceback.walk_stack(inspect.currentframe()):
        if frame.f_globals.get("__name__") == "mesa.batchrunner" and "iteration" in frame.f_locals:
            return int(frame.f_locals["iteration"])
    return 0
