"""`ledlab compare`: d_Q and the dual-Euclidean distance between two lines, over a file's points."""

import json
from functools import reduce
from itertools import chain
from pathlib import Path
from typing import Any, get_args

import click
import numpy as np

from ledcore.base.arrays import Floats
from ledcore.base.errors import InputError
from ledcore.base.wording import listed, quoted
from ledcore.cli.options import table_options
from ledcore.cli.writing import print_notes, reported
from ledcore.files.points import Points, stream_points
from ledcore.geometry.equations import parse_equation
from ledcore.geometry.hyperplanes import Sign, canonical, dual_pairwise, from_coefficients
from ledcore.geometry.moments import Moments


@click.command()
@click.argument("source", metavar="POINTS", type=click.Path(path_type=Path))
@click.option(
    "--line", "lines", multiple=True, required=True, metavar="A,B",
    help="y = Ax + B; give two. A1,A2,…,B is a hyperplane. An equation such as x=2 works too.",
)  # fmt: skip
@click.option(
    "--column", "columns", multiple=True, metavar="NAME",
    help="Repeatable: the predictors, then y. Default: all columns of numbers.",
)  # fmt: skip
@click.option("--sign", type=click.Choice(get_args(Sign)), default="upward", show_default=True)
@click.option("--json", "as_json", is_flag=True, help="Print the two distances as JSON.")
@table_options
def command(
    source: Path,
    lines: tuple[str, ...],
    columns: tuple[str, ...],
    sign: Sign,
    as_json: bool,
    reading: dict[str, Any],
) -> None:
    """How far apart two lines are, for these points.

    The file is read once, and may be larger than memory.
    """
    if len(lines) != 2:
        raise InputError(f"Give exactly two lines, not {len(lines)}: --line A,B --line A,B.")
    chunks = reported(stream_points(source, columns, **reading))
    first = next(chunks)
    pair = np.array([_hyperplane(line, first) for line in lines])
    moments = reduce(Moments.merge, (Moments.of(each.values) for each in chain([first], chunks)))
    vectors = moments.embed(canonical(pair, sign))
    d_q, dual = float(np.linalg.norm(vectors[0] - vectors[1])), float(dual_pairwise(pair)[0, 1])
    if moments.rank <= len(first.columns):
        print_notes(["The points lie on one line or plane, so different lines can have d_Q = 0."])
    if as_json:
        click.echo(json.dumps({"d_q": d_q, "dual_euclidean": None if np.isnan(dual) else dual}))
        return
    click.echo(f"d_Q             {d_q:.9g}")
    click.echo(f"dual-Euclidean  {'undefined (vertical)' if np.isnan(dual) else f'{dual:.9g}'}")


def _hyperplane(text: str, points: Points) -> Floats:
    count = len(points.columns)
    if count < 2:
        raise InputError(f"A line needs two columns of numbers, and {points.name} gives one.")
    if "=" in text and count <= 3:
        return parse_equation(text, "xyz"[:count])
    try:
        numbers = [float(part) for part in text.replace("−", "-").split(",")]
    except ValueError:
        raise InputError(f"--line takes numbers such as 0.5,-2, not {quoted(text)}.") from None
    if len(numbers) != count:
        raise InputError(
            f"{points.name} has {count} columns of numbers ({listed(points.columns)}), so a line "
            f"needs {count} numbers, with decimal points; {quoted(text)} has {len(numbers)}. "
            "To use some of the columns, name each with --column."
        )
    return from_coefficients(numbers)
