"""`ledlab distances`."""

from itertools import compress
from pathlib import Path

import click

from ledcore.base.errors import InputError
from ledcore.base.wording import counted, listed
from ledcore.cli.progress_bar import progress_bar
from ledcore.cli.writing import check_output, output_option, print_notes
from ledcore.files.sources import write_atomically
from ledcore.model.distances.known_methods import METHODS
from ledcore.model.ordination import leak_warning, write_distances
from ledcore.model.trained import TrainedModel

_NOT_TEXT = (".xlsx", ".xls", ".ods", ".parquet", ".json", ".npy", ".npz", ".qza", ".zip", ".gz")


@click.command()
@click.argument("model_file", metavar="MODEL", type=Path)
@output_option("The matrix to write: tab-separated, or with commas if it ends in .csv.")
@click.option("--method", default="led", type=click.Choice(list(METHODS)), show_default=True)
@click.option("--held-out", is_flag=True, help="Only the items that training did not see.")
def command(model_file: Path, output: Path, method: str, held_out: bool) -> None:
    """Write the distance between every two items of MODEL.

    The square matrix has the ids in its first row and column, as R and QIIME 2 read it.
    """
    check_output(output)
    if output.suffix.lower() in _NOT_TEXT:
        raise InputError(f"The matrix is text, not {output.suffix}. End its name in .tsv or .csv.")
    model = TrainedModel.load(model_file)
    with progress_bar() as monitor, write_atomically(output) as file:
        as_csv = output.suffix.lower() == ".csv"
        rows = write_distances(model, file, method, held_out, monitor, as_csv=as_csv)
    if empty := list(compress(model.ids, model.is_empty)):
        print_notes([f"Left out, having no counts: {listed(empty)}."])
    print_notes([leak_warning(model, method, rows)])
    click.echo(
        f"Saved {output}: {model.names[method]} between {counted(len(rows), 'item')}.", err=True
    )
