"""`ledlab train`."""

from pathlib import Path
from typing import Any

import click

from ledcore.base.wording import counted
from ledcore.cli.learning import learning_options, prepared, print_scores, share
from ledcore.cli.progress_bar import progress_bar
from ledcore.cli.writing import check_output, output_option, print_notes
from ledcore.model.training import Trainer


@click.command()
@output_option("The model file to write.")
@click.option(
    "--hold-out",
    default=0.0,
    type=share,
    metavar="SHARE",
    help="Keep this share, such as 1/3, out of training, and score on it. Default: none.",
)
@click.option("--no-previews", is_flag=True, help="Save no thumbnails, excerpts or other columns.")
@learning_options
def command(output: Path, no_previews: bool, **flags: Any) -> None:
    """Learn a distance from DATA, and save the model.

    DATA is a table of counts or texts, or a folder or ZIP with one subfolder per class.
    """
    check_output(output)
    dataset, settings = prepared(**flags)
    with progress_bar() as monitor:
        model = Trainer(dataset, settings).train(monitor)
    model.save(output, previews=not no_previews)
    print_notes(model.notes, shown=dataset.notes)
    if model.report is not None:
        print_scores(model.report)
        click.echo()
    items, bins = model.counts.shape
    click.echo(
        f"Saved {output}: {counted(items, model.kind.removesuffix('s'))} over {bins:,} bins. "
        "Sharing this file shares the training data."
    )
