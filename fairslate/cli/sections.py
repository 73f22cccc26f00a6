"""Help that lists a command's own options first, and the shared ones under their headings."""

from typing import Any

from typer.core import TyperCommand


class SectionedCommand(TyperCommand):
    """Typer shows `rich_help_panel` only in its Rich help, which is slow to load and reads text as markup."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                panel = getattr(parameter, "rich_help_panel", None) or "Options"
                sections.setdefault(
                    "Arguments" if parameter.param_type_name == "argument" else panel, []
                ).append(record)
        for title, records in sections.items():
            if records:
                with formatter.section(title):
                    formatter.write_dl(records)
