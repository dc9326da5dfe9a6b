"""`ledlab sample`: a small weighted sample of a file of any length."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas as pd

from ledcore.base.arrays import Floats, Ints
from ledcore.base.errors import InputError
from ledcore.base.wording import listed, quoted
from ledcore.cli.options import table_options
from ledcore.cli.writing import check_output, output_option, reported
from ledcore.files.exports import csv_bytes, xlsx_bytes
from ledcore.files.points import Points, sample_table, stream_points
from ledcore.files.sources import write_atomically
from ledcore.files.writing.table_files import check_suffix
from ledcore.geometry.sampling.sensitivity import sample_stream


@click.command()
@click.argument("source", metavar="POINTS", type=click.Path(path_type=Path))
@output_option("The sample: CSV, or a workbook if the name ends in .xlsx.")
@click.option("--size", type=click.IntRange(min=1), metavar="N", help="The number of draws.")
@click.option("--epsilon", type=float, help="Or the relative error allowed in d_Q. Default: 0.1.")
@click.option(
    "--column", "columns", multiple=True, metavar="NAME", help="Repeatable. Default: all."
)
@click.option("--weight-column", metavar="NAME", help="How much each row counts. Default: equal.")
@click.option("--seed", type=click.IntRange(min=0), default=0, metavar="N", help="Default: 0.")
@click.option("--json", "as_json", is_flag=True, help="Print the summary as JSON.")
@table_options
def command(
    source: Path,
    output: Path,
    size: int | None,
    epsilon: float | None,
    columns: tuple[str, ...],
    weight_column: str | None,
    seed: int,
    as_json: bool,
    reading: dict[str, Any],
) -> None:
    """Draw a few weighted points that keep d_Q.

    Points are drawn by sensitivity, and written as the file's own rows with their weights. The
    file is read once, and may be larger than memory.
    """
    check_output(output)
    check_suffix("The sample", output.suffix.lower(), [".csv", ".txt", ".xlsx"])
    wanted = [*columns, weight_column] if columns and weight_column else columns
    stream = _Stream(reported(stream_points(source, wanted, **reading)), weight_column)
    sample = sample_stream(stream, size, epsilon, seed, stream.retain)
    table = sample_table(stream.rows.loc[sample.rows], sample.weights)
    with write_atomically(output) as file:
        file.write((xlsx_bytes if output.suffix.lower() == ".xlsx" else csv_bytes)(table))
    if as_json:
        counts = {"points": stream.count, "draws": sample.draws, "kept": len(sample.rows)}
        click.echo(json.dumps({**counts, "columns": stream.columns, "error": sample.error}))
    else:
        click.echo(
            f"Kept {len(sample.rows):,} of {stream.count:,} points, from {sample.draws:,} draws, "
            f"in {output}.\nEvery d_Q is within {sample.error:.1%} of the whole file's."
        )


class _Stream:
    """A file's chunks as the sampler takes them, and the rows that it may draw."""

    def __init__(self, chunks: Iterable[Points], weight_column: str | None) -> None:
        self._chunks, self._weight_column = chunks, weight_column
        self.columns: list[str] = []
        self.rows = pd.DataFrame()  # the file's own, of the points that may yet be drawn
        self.count = 0

    def __iter__(self) -> Iterator[tuple[Ints, Floats, Floats | None]]:
        for chunk in self._chunks:
            self._latest = chunk
            self.count += len(chunk)
            yield chunk.row_numbers, *self._without_weights(chunk)

    def retain(self, row_numbers: Ints) -> None:
        new = self._latest.rows(np.flatnonzero(np.isin(self._latest.row_numbers, row_numbers)))
        # As objects, so that one chunk's whole numbers do not become another's floats.
        parts = [self.rows[self.rows.index.isin(row_numbers)], new.astype(object)]
        self.rows = pd.concat([part for part in parts if len(part)] or [new])

    def _without_weights(self, chunk: Points) -> tuple[Floats, Floats | None]:
        self.columns = chunk.columns
        if self._weight_column is None:
            return chunk.values, None
        is_weight = np.array(
            [c.casefold() == self._weight_column.casefold() for c in chunk.columns]
        )
        if is_weight.all() or not is_weight.any():
            raise InputError(
                f"The weights need a column of numbers called {quoted(self._weight_column)}, "
                f"besides the points'. {chunk.name} has {listed(chunk.columns)}."
            )
        weights = chunk.values[:, is_weight.argmax()]
        if weights.min() < 0:
            raise InputError(
                f"Row {chunk.row_numbers[weights.argmin()]:,} of {chunk.name} has the weight "
                f"{weights.min():g}. Weights cannot be negative."
            )
        self.columns = [c for c, weight in zip(chunk.columns, is_weight, strict=True) if not weight]
        return chunk.values[:, ~is_weight], weights
