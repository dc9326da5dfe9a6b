"""`ledlab inspect`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from ledcore.base.progress import portion
from ledcore.cli.learning import learning_options
from ledcore.cli.progress import progress_bar
from ledcore.cli.writing import print_notes
from ledcore.inspection.audit import inspect_dataset, train_for_inspection
from ledcore.inspection.exports import check_folder, corrected_files, files_of, write_files
from ledcore.model.copies.photos import DEFAULT_THRESHOLD, LOWEST_THRESHOLD


@click.command()
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(file_okay=False, readable=False, path_type=Path),
    help="The folder for report.html and the lists. An earlier run's files are replaced.",
)
@click.option(
    "--apply-sure",
    is_flag=True,
    help="Also write a copy of DATA with the sure corrections applied, and a log of them.",
)
@click.option(
    "--photo-threshold",
    default=DEFAULT_THRESHOLD,
    type=click.FloatRange(LOWEST_THRESHOLD, 1),
    show_default=True,
    help="How similar two photos must be to count as copies.",
)
@click.option("--exact", is_flag=True, help="Search all pairs for neighbours, however many items.")
@learning_options
def command(
    data: Path,
    prepare: Callable[[], dict[str, Any]],
    output: Path,
    apply_sure: bool,
    photo_threshold: float,
    exact: bool,
) -> None:
    """List the suspect labels, duplicates and outliers of DATA, and map it.

    DATA is a table of counts or texts, or a folder or ZIP with one subfolder per class.
    """
    given = click.get_current_context().params.values()
    check_folder(output, inputs=[value for value in given if isinstance(value, Path)])
    arguments = prepare()
    dataset = arguments["dataset"]
    with progress_bar() as monitor:
        model = train_for_inspection(**arguments, compared=False, monitor=portion(monitor, 0, 0.2))
        found = inspect_dataset(
            dataset,
            model=model,
            seed=arguments["seed"],
            photo_threshold=photo_threshold,
            exact=exact,
            monitor=portion(monitor, 0.2, 1),
        )
        corrected = corrected_files(found, dataset) if apply_sure else {}
        write_files(files_of(found) | corrected, output)
    print_notes(found.notes)
    for name, count in found.summary().items():
        click.echo(f"{'-':>8}  {name}: not checked" if count is None else f"{count:>8,}  {name}")
    sure = f"{len(found.sure_corrections):,}"
    if corrected:
        click.echo(f"Sure corrections applied in {output / next(iter(corrected))}: {sure}.")
    elif len(found.sure_corrections):
        click.echo(f"Sure corrections, which --apply-sure would write into a copy of DATA: {sure}.")
    click.echo(f"Open {output / 'report.html'}; the full lists are beside it.")
