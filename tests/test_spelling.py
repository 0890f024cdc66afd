import inspect
import logging

import pytest
import typer.main

from simcluster import Baseline, Cleaning, Index, InputError, spelling
from simcluster.cli.app import create_app
from simcluster.jobs.duplicates import Duplicates
from simcluster.service.run import serve


@pytest.mark.parametrize(
    ("written", "in_python"),
    [
        ("Name it with --text.", "Name it with text=."),
        ("the table's --id none, or --no-fit", "the table's id='none', or fit=False"),
        ("add --offers, or --source COLUMN to name it", "add offers=True, or source=COLUMN to name it"),
        ("--method tfidf --threshold 0.5 (F1 0.7)", "method='tfidf' threshold=0.5 (F1 0.7)"),
        ("pass --vectors glove.6B.50d.txt.", "pass vectors='glove.6B.50d.txt'."),
        ("(see --role price=none)", "(see roles={'price': 'none'})"),
        ("with --text 'a --id b'", "with text='a --id b'"),
        ("No column 'Tea --text', nor \"it's --id\", in my --new.csv or a--id", None),
        ("Run: simcluster build-index TABLE --replace", None),
    ],
)
def test_options_are_respelt_but_users_text_is_not(written, in_python):
    assert spelling.for_caller(written) == (in_python or written)
    with spelling.command_line():
        assert spelling.for_caller(written) == written


def test_every_option_is_respelt_as_something_that_python_has():
    methods = inspect.getmembers(Index, callable) + inspect.getmembers(Duplicates, inspect.isfunction)
    functions = [Cleaning, Baseline, serve, *(each for name, each in methods if name[0] != "_")]
    keywords = {name for function in functions for name in inspect.signature(function).parameters}
    only_commands = {"--output", "--quiet", "--threads", "--from", "--summary", "--catalogue"}
    for command in typer.main.get_command(create_app()).commands.values():
        for option in command.params:
            for name in {name for name in option.opts if name.startswith("--")} - only_commands:
                keyword, _, value = spelling.for_caller(name).partition("=")
                assert keyword in keywords or hasattr(Duplicates, keyword.removesuffix("()")), name
                assert keyword.endswith("()") or (value == "True") == option.is_flag, name


def test_errors_notes_and_logs_name_keywords(caplog):
    with pytest.raises(InputError, match="text=") as refusal:
        Index.build({"one": ["Green Tea"], "two": ["Dish Soap"]})
    assert "--" not in str(refusal.value)
    assert "truth=" in " ".join(Index.build(["Fig Jam", "Tea"]).compare(task="duplicates").notes)
    logging.getLogger("simcluster").warning("Name its %s.", "--encoding")
    assert caplog.messages[-1] == "Name its encoding=."
