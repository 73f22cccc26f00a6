"""Mesa models, opinion dynamics, scenario files and sweeps."""
