"""Build the reference from the docstrings, in `build/reference`."""

from importlib import import_module
from pathlib import Path

import pdoc

MODULES = ("fairslate", "fairslate.analysis.plots", "fairslate.oracles.wrappers")

# These packages import each name when it is first used, and pdoc sees only what is already there.
for module in map(import_module, MODULES):
    vars(module).update({name: getattr(module, name) for name in getattr(module, "__all__", ())})
pdoc.render.configure(docformat="google")
pdoc.pdoc(*MODULES, output_directory=Path("build/reference"))
