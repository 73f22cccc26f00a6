"""Sweeps: one function over a grid of settings, in local processes or on a Dask cluster."""

from fairslate.simulation.sweep.runner import FailedCell, SweepResult, SweepWarning, sweep

__all__ = ["FailedCell", "SweepResult", "SweepWarning", "sweep"]
