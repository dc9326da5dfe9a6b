"""`ledlab predict`."""

from pathlib import Path
from typing import Any

import click

from ledcore.base.wording import counted
from ledcore.cli.options import dataset_options
from ledcore.cli.progress_bar import progress_bar
from ledcore.cli.writing import (
    check_output,
    output_option,
    print_notes,
    report_reading,
    write_output,
)
from ledcore.model.prediction.new_items import predict_items, with_predictions
from ledcore.model.queries import read_batch
from ledcore.model.trained import TrainedModel


@click.command()
@click.argument("model_file", metavar="MODEL", type=Path)
@click.argument("data", type=Path)
@output_option("The file for DATA's own rows and columns, with the predictions added.")
@dataset_options
def command(model_file: Path, data: Path, output: Path, reading: dict[str, Any]) -> None:
    """Give each item of DATA a label and a confidence, from MODEL.

    DATA is a table, a folder or a ZIP, of the kind that MODEL was trained on. It needs no labels.
    """
    check_output(output)
    model = TrainedModel.load(model_file)
    dataset = read_batch(data, model.featuriser, model.schema, **reading)
    report_reading(dataset)
    print_notes([model.featuriser.download_notice()])
    with progress_bar() as monitor:
        model.featuriser.download(monitor)
        table = predict_items(model, dataset, monitor)
    write_output(output, with_predictions(dataset, table, output.suffix))
    click.echo(
        f"Labelled {counted(len(table), 'item')} in {output}. "
        f"Unlike anything that the model has seen: {table['unfamiliar'].sum():,}.",
        err=not output.is_file(),
    )
