"""The `ledlab` command. Each subcommand is the `command` of the module with its name."""

import io
import os
import runpy
import socket
import sys
import tempfile
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any, TypeAlias

import click

from ledcore.base.errors import InputError
from ledcore.base.locations import APP_ROOT

Command: TypeAlias = Callable[..., Any]

# With their lines in `ledlab --help`, which so has nothing to import.
SUBCOMMANDS = {
    "open": "Start the app on a dataset, points, tracks or a model.",
    "topics": "Group the items into topics. No labels are needed.",
    "diff": "Say what is new in a second file: topics that grew, new ones, copies.",
    "train": "Learn a distance, and save it as a model.",
    "neighbors": "List the items nearest to a query.",
    "predict": "Give each new item a label and a confidence.",
    "evaluate": "Score LED beside other distances, over several splits.",
    "inspect": "List suspect labels, duplicates and outliers, and map the items.",
    "distances": "Write the matrix of distances between a model's items.",
    "compare": "Measure how far apart fitted models are, for your points.",
    "sample": "Choose a few weighted points that stand in for all.",
    "tracks": "List the tracks in a file, with their lengths.",
}


class _BadInput(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    """Imports a subcommand only when it is asked for, and reports bad input in one line."""

    def main(self, *arguments: Any, **options: Any) -> Any:
        # A console or pipe may lack χ or √. Standard error escapes such characters already.
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        return super().main(*arguments, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(SUBCOMMANDS)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(SUBCOMMANDS.items()))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in SUBCOMMANDS else None

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly on `ledlab … | head`
        except (InputError, OSError) as error:
            raise _BadInput(str(error)) from error
        except MemoryError as error:
            raise _BadInput("This machine ran out of memory. Try fewer rows or bins.") from error


def together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """One decorator for several, whose flags `--help` lists in this order."""

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


# The flags of `ledlab` and `ledlab open` that go to `start_app`.
server_options = together(
    click.option(
        "--port", type=click.IntRange(1, 65535), help="Default: the first free from 8501."
    ),
    click.option(
        "--data-dir",
        type=click.Path(file_okay=False, path_type=Path),
        help="Keep users' work in this folder. Default: your account's data folder.",
    ),
    click.option(
        "--keep/--no-keep",
        default=None,
        help="Keep users' work on disk. Default: yes, unless --host serves other computers.",
    ),
)


@click.group(cls=_Commands, invoke_without_command=True)
@click.option("--host", help="The address to listen on. Default: this machine only.")
@server_options
@click.version_option(package_name="ledlab")
@click.pass_context
def main(context: click.Context, **server: Any) -> None:
    """See what a distance does to your data. With no subcommand, start the app."""
    if context.invoked_subcommand is None:
        start_app(**server)


def start_app(
    host: str | None = None,
    port: int | None = None,
    data_dir: Path | None = None,
    keep: bool | None = None,
) -> None:
    """Serve until Ctrl+C. The app reads its own settings from the environment."""
    if data_dir is not None:
        if keep is False:
            raise InputError("Give either --data-dir or --no-keep, not both.")
        data_dir.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=data_dir).close()  # fail now, not at the first upload
        os.environ["LEDLAB_DATA_DIR"], keep = str(data_dir.absolute()), True
    if keep is not None:
        os.environ["LEDLAB_KEEP"] = str(int(keep))
    shown_host = socket.gethostname() if host in ("0.0.0.0", "::") else host
    chosen = {"server.port": port, "server.address": host, "browser.serverAddress": shown_host}
    flags = [f"--{name}={value}" for name, value in chosen.items() if value is not None]
    sys.argv = ["streamlit", "run", str(APP_ROOT / "app.py"), *flags]
    runpy.run_module("streamlit", run_name="__main__")
