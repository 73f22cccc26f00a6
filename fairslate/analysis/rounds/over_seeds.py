"""A simulation's measures as means over seeds, with 95% intervals."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from fairslate.analysis.repeats import means
from fairslate.core.intervals import wilson
from fairslate.core.names import unknown
from fairslate.simulation.consultation.measures import describe_measure, is_share

#: The measures that are yes or no in a single run.
VERDICTS = ("jr", "ejr_plus", "rejected")


def swept(rows: pd.DataFrame) -> list[str]:
    """The settings that were swept, which are the columns before `seed`."""
    return list(rows.columns[: list(rows.columns).index("seed")])


def over_seeds(rows: pd.DataFrame, by: Sequence[str], measures: Sequence[str]) -> pd.DataFrame:
    """`mean`, `low`, `high` and `runs` for each measure and group. Intervals stay within the possible."""
    for name in (*by, *measures):
        if name not in rows:
            raise unknown("column", name, map(str, rows.columns))
    long = rows.melt(list(by), list(dict.fromkeys(measures)), var_name="measure")
    table = means(long, [*by, "measure"], "value")
    names = table["measure"].tolist()
    own = {name for name in names if describe_measure(name) == name}
    verdict = np.array(
        [name.partition(".")[0].endswith(VERDICTS) and name not in own for name in names], bool
    )
    ends = table[["low", "high"]].to_numpy(float, copy=True)
    hits, runs = (table["mean"] * table["runs"]).round()[verdict], table["runs"][verdict]
    ends[verdict] = np.column_stack(wilson(hits, runs))
    ends[table["runs"] < 2] = np.nan
    lowest = [-np.inf if name in own else -1 if name.endswith("lift") else 0 for name in names]
    highest = [1 if is_share(name) else np.inf for name in names]
    table["low"], table["high"] = np.clip(ends.T, lowest, highest)
    return table
