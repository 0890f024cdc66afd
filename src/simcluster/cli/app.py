"""The Typer application, and what is done around every command."""

import dataclasses
import inspect
import os
from collections.abc import Callable
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from simcluster import spelling
from simcluster.cli import messages
from simcluster.cli.process import postpone_numpy_tools
from simcluster.cli.shared import Running, option
from simcluster.errors import SimclusterError

COMMANDS = (
    *("query", "dedupe", "match", "score", "classify", "cluster", "compare"),
    *("build-index", "add", "remove", "assign", "info", "export-vectors", "serve"),
)
_HELP = """Search, deduplicate, match and cluster product titles with GloVe and FAISS.

A CATALOG is a table or an index folder, so no command needs build-index first.
"""


class _Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Refuse a second value for an option that takes one. Typer would keep only the last."""
        given: list[Any] = self.make_parser(ctx).parse_args(list(args))[2]
        for each in given:
            if given.count(each) > 1 and not each.multiple and (each.secondary_opts or not each.is_flag):
                ctx.fail(f"{' / '.join(each.opts + each.secondary_opts)} is given twice. Give it once.")
        return super().parse_args(ctx, args)

    def get_help_option(self, ctx: Any) -> Any:
        return _as_flag(super().get_help_option(ctx))


class _Group(TyperGroup):
    def get_help_option(self, ctx: Any) -> Any:
        return _as_flag(super().get_help_option(ctx))


def _as_flag(help_option: Any) -> Any:
    help_option.metavar = ""  # or Typer lists it as taking a <bool>
    return help_option


def create_app(only: str | None = None) -> typer.Typer:
    """With the name of a command, the others are not loaded, which would take longer than a query."""
    app = typer.Typer(
        cls=_Group,
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown",
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback(help=_HELP, epilog="Example: `simcluster dedupe products.csv`")(_root)
    for name in [only] if only in COMMANDS else COMMANDS:
        python_name = name.replace("-", "_")
        function = getattr(import_module(f"simcluster.cli.commands.{python_name}"), python_name)
        app.command(name, cls=_Command, help=inspect.getdoc(function), no_args_is_help=True)(
            _command(function)
        )
    return app


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("simcluster", version("simcluster"))
        raise typer.Exit


def _root(
    version: Annotated[
        bool, option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


def _command(function: Callable[..., None]) -> Callable[..., None]:
    """Let a parameter whose type is a dataclass stand for all the options that its fields declare."""
    own = inspect.signature(function).parameters.values()
    groups: dict[str, Any] = {
        each.name: each.annotation for each in own if dataclasses.is_dataclass(each.annotation)
    }
    parameters = [each for each in own if each.name not in groups]
    for group in (*groups.values(), Running):
        parameters += inspect.signature(group).parameters.values()

    def command(**values: Any) -> None:
        def collect(group: Any) -> Any:
            return group(**{field.name: values.pop(field.name) for field in dataclasses.fields(group)})

        running, collected = collect(Running), {name: collect(group) for name, group in groups.items()}
        with spelling.command_line():
            _run(lambda: function(**values, **collected), running)

    parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in parameters]
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {each.name: each.annotation for each in parameters}
    return command


def _run(work: Callable[[], None], running: Running) -> None:
    try:
        with messages.shown(running.quiet):
            if running.threads:
                from simcluster.parallel import set_threads

                set_threads(running.threads)
                for library in ("OMP", "OPENBLAS"):  # each reads its variable when it is first imported
                    os.environ[f"{library}_NUM_THREADS"] = str(running.threads)
            postpone_numpy_tools()
            work()
    except BrokenPipeError:
        raise  # Typer ends quietly
    except (SimclusterError, OSError) as error:
        messages.fail(str(error))
    except MemoryError:
        messages.fail("There is not enough memory for this input. Split it, or use a larger machine.")
