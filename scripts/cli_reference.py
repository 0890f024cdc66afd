"""Write docs/cli.md from the commands themselves. With --check, fail if it is out of date."""

import sys
from collections import defaultdict
from pathlib import Path

import typer.main

from simcluster.cli.app import create_app

PAGE = Path(__file__).resolve().parents[1] / "docs" / "cli.md"
INTRODUCTION = """# Command reference

<!-- Written by scripts/cli_reference.py. Edit the commands' help, then run it. -->

A CATALOG is a table or an index folder; [files.md](files.md) lists the formats. Results go to standard
output and notes to standard error. The exit status is 1 for input that cannot be used, 2 for a mistyped
command and 130 after Ctrl-C. An option that contradicts how an index was built is an error.
"""


def row(parameter) -> str:
    if parameter.param_type_name == "argument":
        name = parameter.metavar
    else:
        name = ", ".join([*parameter.opts, *parameter.secondary_opts])
        name += "" if parameter.is_flag else f" {parameter.metavar}"
    default = "" if parameter.default in (None, False) else f" Default: {parameter.default}."
    return (
        "| " + " | ".join(cell.replace("|", r"\|") for cell in (f"`{name}`", parameter.help + default)) + " |"
    )


def table(rows) -> str:
    return "\n".join(["| Option | Meaning |", "| --- | --- |", *rows])


def reference() -> str:
    parts, shared = [INTRODUCTION.strip()], defaultdict(dict)
    for name, command in typer.main.get_command(create_app()).commands.items():
        own, panels = [], {}
        for parameter in command.params:
            if panel := parameter.rich_help_panel:
                shared[panel][row(parameter)] = None
                panels[f"[{panel}](#{panel.lower().replace(' ', '-')})"] = None
            else:
                own.append(row(parameter))
        parts += [f"## {name}", command.help, table(own), f"Shared options: {', '.join(panels)}."]
    parts.append("## Shared options")
    for panel, rows in shared.items():
        parts += [f"### {panel}", table(rows)]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    if "--check" not in sys.argv:
        PAGE.write_text(reference(), "utf-8")
    elif PAGE.read_text("utf-8") != reference():
        sys.exit("docs/cli.md is out of date. Run: python scripts/cli_reference.py")
