"""Examples that ship with the package. All of them are fictional and model-written."""

from pathlib import Path


def town() -> Path:
    """The folder of a Polis export from Alderwick, an invented town. Its votes are simulated."""
    return Path(__file__).parent / "town"
