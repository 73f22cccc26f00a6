"""What a program can rely on. `python tests/release/surface.py` prints it."""

import importlib
import inspect
import json

import typer

#: The import paths that the README, the docs and the examples name, beside `fairslate`'s own exports.
DOCUMENTED = {
    "fairslate.agents.processes.jr": ["jr"],
    "fairslate.analysis.left_out": ["uncovered_graph"],
    "fairslate.oracles.wrappers": ["Noisy", "Sampled", "SizeLimited", "SizeLimitError", "Weak"],
}


def flags():
    from fairslate.cli.app import _application

    commands = typer.main.get_command(_application([])).commands
    return {
        name: " ".join(sorted(flag for each in command.params for flag in (*each.opts, *each.secondary_opts)))
        for name, command in commands.items()
    }


def shape(thing):
    """The parameters, with a star before those that can only be keywords, and a class's public members."""
    try:
        parameters = list(inspect.signature(thing).parameters.values())
    except ValueError:
        parameters = []
    named = [p for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)]
    members = [name for name in vars(thing) if name[0] != "_"] if inspect.isclass(thing) else []
    return " ".join(
        ["*" * (p.kind == p.KEYWORD_ONLY) + p.name for p in named] + [f".{m}" for m in sorted(members)]
    )


def names():
    exported = {
        each: importlib.import_module(each).__all__ for each in ("fairslate", "fairslate.analysis.plots")
    }
    return {
        f"{module}:{name}": shape(getattr(importlib.import_module(module), name))
        for module, listed in (exported | DOCUMENTED).items()
        for name in listed
    }


if __name__ == "__main__":
    print(json.dumps({"flags": flags(), "names": names()}, indent=1))
