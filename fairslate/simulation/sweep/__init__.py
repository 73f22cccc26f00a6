"""Sweeps: one function over a grid of settings, in local processes or on a Dask cluster."""

from fairslate.simulation.sweep.runner import Failure, SweepResult, SweepWarning, sweep

__all__ = ["Failure", "SweepResult", "SweepWarning", "sweep"]
