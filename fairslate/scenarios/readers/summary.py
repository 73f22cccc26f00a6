"""The files that describe a folder's data: Polis's ``summary.csv``, and the credit that ``fetch`` saves."""

from dataclasses import replace

from fairslate.core.errors import InputError
from fairslate.core.text import one_line
from fairslate.scenarios.readers.options import ReadOptions
from fairslate.scenarios.readers.polis.files import ExportFiles
from fairslate.scenarios.readers.reading import RawInput
from fairslate.scenarios.readers.sources import InputFile
from fairslate.scenarios.readers.tables import header_key, parse_flag, read_table


def add_summary(reading: RawInput, files: ExportFiles, options: ReadOptions) -> RawInput:
    """The reading with its topic and credit. An unreadable summary costs only the title, so it is a note."""
    source = reading.scenario.source
    if files.attribution:
        credit = files.attribution.opening().decode(errors="replace")
        source = replace(source, attribution=one_line(credit, 600))
    if files.summary and (values := _pairs(files.summary, options)):
        source = replace(
            source,
            title=values.get("topic", source.title),
            description=values.get("conversationdescription", values.get("description", source.description)),
            detected={**source.detected, **({"address": values["url"]} if values.get("url") else {})},
            fictional=bool(parse_flag(values.get("fictional", ""))),
        )
    elif files.summary:
        note = f"{files.summary.name} could not be read, so the topic is not known."
        source = replace(source, notes=(*source.notes, note))
    return replace(reading, scenario=replace(reading.scenario, source=source))


def _pairs(file: InputFile, options: ReadOptions) -> dict[str, str]:
    try:
        table = read_table(file, replace(options, header_row=None, sheet=None), headerless=True)
    except InputError:
        return {}
    return dict(zip(map(header_key, table.texts(0)), table.texts(1), strict=True)) if table.header[1:] else {}
