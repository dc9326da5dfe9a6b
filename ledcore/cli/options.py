"""The readers' flags, which the subcommands share."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from ledcore.base.messages import flag
from ledcore.cli import Command
from ledcore.files.tables.table import CHOICES

_TABLE_FLAGS: dict[str, dict[str, Any]] = {
    "sheet": {"metavar": "NAME", "help": "The sheet of a workbook. Default: the largest."},
    "header_row": {
        "type": click.IntRange(min=0),
        "metavar": "N",
        "help": "The row of column names, from 1; 0 for none. Default: guessed.",
    },
    "separator": {
        "type": click.Choice(CHOICES["separator"]),
        "metavar": "MARK",
        "help": "Between cells: , ; | tab space or none. Default: guessed.",
    },
    "decimal": {"type": click.Choice(CHOICES["decimal"]), "help": "Settles numbers like 1,234."},
    "date_order": {
        "type": click.Choice(CHOICES["date_order"]),
        "help": "Settles dates like 01/02/2024.",
    },
    "encoding": {"metavar": "NAME", "help": "Of text, such as utf-8 or gbk. Default: guessed."},
}
_COLUMN_FLAGS: dict[str, dict[str, Any]] = {
    f"{role}_column": {"metavar": "NAME", "help": f"The {role}s; '' for none. Default: guessed."}
    for role in ("label", "id", "text")
} | {"ignore_columns": {"metavar": "NAME", "multiple": True, "help": "Leave it out; repeatable."}}
_DATASET_FLAGS: dict[str, dict[str, Any]] = {
    "group_column": {
        "metavar": "NAME",
        "help": "Subjects or authors, each kept on one side of a test. Default: guessed.",
    },
    "split_column": {"metavar": "NAME", "help": "Marks the test items. Default: guessed."},
    "review_column": {"metavar": "NAME", "help": "Accepts or rejects each label."},
    "keep_columns": {"metavar": "NAME", "multiple": True, "help": "It is a bin; repeatable."},
    "keep_labels": {
        "metavar": "LABEL",
        "multiple": True,
        "help": "A class as written; repeatable.",
    },
    "missing_labels": {"metavar": "LABEL", "multiple": True, "help": "Means no label; repeatable."},
    "metadata": {"metavar": "FILE", "help": "A table of labels and groups, joined by id."},
    "transpose": {"default": None, "help": "The items are in columns. Default: guessed."},
    "values": {
        "type": click.Choice(["counts", "vectors"]),
        "help": "What the numbers are. Default: guessed.",
    },
    "vectors": {"metavar": "FILE", "help": "Your own vector for each text or photo."},
    "bin_names": {"metavar": "FILE", "help": "A table of readable names for the bins."},
}


def _gathering(flags: dict[str, dict[str, Any]]) -> Callable[[Command], Command]:
    """A decorator that adds `flags`, and hands those given to the command as `reading`."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def gather(*arguments: Any, **values: Any) -> Any:
            given = {name: values.pop(name) for name in flags}
            reading = {name: value for name, value in given.items() if value not in (None, ())}
            return command(*arguments, reading=reading, **values)

        for name, settings in reversed(flags.items()):
            spelled = "--transpose/--no-transpose" if name == "transpose" else flag(name)
            click.option(spelled, name, **settings)(gather)
        return gather

    return decorate


table_options = _gathering(_TABLE_FLAGS)
dataset_options = _gathering(_COLUMN_FLAGS | _DATASET_FLAGS | _TABLE_FLAGS)
