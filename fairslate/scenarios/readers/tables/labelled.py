"""SPSS and Stata files, with their variable and value labels."""

import io
from collections.abc import Collection
from dataclasses import replace

from fairslate.core.errors import InputError
from fairslate.scenarios.readers.options import ReadOptions
from fairslate.scenarios.readers.tables.cells import cell_text, tidy
from fairslate.scenarios.readers.tables.table import Table
from fairslate.scenarios.readers.tables.typed import read_frame


def read_labelled(
    data: bytes, name: str, program: str, options: ReadOptions, expect: Collection[str]
) -> Table:
    """A file of the `program` "SPSS" or "Stata".

    Headers are the variables' labels, and cells the values' labels. Declared missing values are empty.
    """
    import pyreadstat

    read = pyreadstat.read_sav if program == "SPSS" else pyreadstat.read_dta
    try:
        _, declared = read(io.BytesIO(data), metadataonly=True)
        options.limits.check_shape(declared.number_rows or 0, declared.number_columns or 0, name)
        frame, about = read(io.BytesIO(data), encoding=options.encoding)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise InputError(f"{name} is not a readable {program} file ({error}). Save it again.") from None
    value_labels = {}
    for variable, labels in about.variable_value_labels.items():
        # Where only a scale's ends have labels, the numbers stay beside them.
        whole = set(frame[variable].dropna()) <= set(labels)
        words = {value: text if whole else f"{cell_text(value)} - {text}" for value, text in labels.items()}
        frame[variable] = frame[variable].astype(object).replace(words)
        codes = sorted(words, key=lambda value: (isinstance(value, str), value))
        value_labels[variable] = tuple(dict.fromkeys(tidy(words[value]) for value in codes))
    table = read_frame(frame, options, expect)
    header = tuple(about.column_names_to_labels.get(variable) or variable for variable in table.header)
    return replace(
        table, name=name, format=program, header=header, short_header=table.header, value_labels=value_labels
    )
