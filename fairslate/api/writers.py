"""Who writes each kind of result to a folder. They load matplotlib, so each is imported when first used."""

from fairslate.core.names import deferred

RUN = deferred("fairslate.analysis.report.run_folder:save_run")
SIMULATION = deferred("fairslate.analysis.report.simulation:save_simulation")
PREDICTION = deferred("fairslate.analysis.prediction.outputs:save_prediction")
COMPARISON = deferred("fairslate.analysis.comparison.outputs:save_comparison")
BUDGET = deferred("fairslate.analysis.report.run_folder:save_budget")
