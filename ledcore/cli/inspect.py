"""`ledlab inspect`."""

from pathlib import Path
from typing import Any

import click

from ledcore.base.progress import portion
from ledcore.cli.learning import learning_options, prepared
from ledcore.cli.progress_bar import progress_bar
from ledcore.cli.writing import input_paths, print_notes
from ledcore.files.writing.outputs import ResultsFolder
from ledcore.inspection.audit import inspect_dataset, train_for_inspection
from ledcore.inspection.result_files import (
    LISTS,
    LOG,
    ON_REQUEST,
    REPORT,
    corrected_files,
    files_of,
)
from ledcore.model.copies.photo_copies import DEFAULT_THRESHOLD, LOWEST_THRESHOLD


@click.command()
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(file_okay=False, readable=False, path_type=Path),
    help="The folder for report.html and the lists. Your own files there are never replaced.",
)
@click.option(
    "--apply-sure",
    is_flag=True,
    help="Also write a copy of DATA with the sure corrections applied, and a log of them.",
)
@click.option(
    "--all-files",
    is_flag=True,
    help="Also write the map, the neighbours, their graph and the transition matrix.",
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
    output: Path,
    apply_sure: bool,
    all_files: bool,
    photo_threshold: float,
    exact: bool,
    **flags: Any,
) -> None:
    """List the suspect labels, duplicates and outliers of DATA, and map it.

    DATA is a table of counts or texts, or a folder or ZIP with one subfolder per class.
    """
    folder = ResultsFolder(output, input_paths())
    names = [REPORT, *(f"{stem}.csv" for stem in LISTS), *(ON_REQUEST if all_files else ())]
    folder.check([*names, LOG, f"corrected{data.suffix}"] if apply_sure else names)
    dataset, settings = prepared(data, **flags)
    with progress_bar() as monitor:
        model = train_for_inspection(dataset, settings, portion(monitor, 0, 0.2), compared=False)
        found = inspect_dataset(
            dataset,
            model=model,
            seed=settings.seed,
            photo_threshold=photo_threshold,
            exact=exact,
            monitor=portion(monitor, 0.2, 1),
        )
        corrected, notes = corrected_files(found) if apply_sure else ({}, ())
        folder.write(files_of(found, all_files) | corrected)
    print_notes([*found.notes, *notes])
    for name, count in found.summary().items():
        click.echo(f"{'-':>8}  {name}: not checked" if count is None else f"{count:>8,}  {name}")
    sure = f"{len(found.sure_corrections):,}"
    if first := next(iter(corrected), None):
        verb = "listed" if first == LOG else "applied"
        click.echo(f"Sure corrections {verb} in {output / first}: {sure}.")
    elif len(found.sure_corrections):
        click.echo(f"Sure corrections, which --apply-sure would write into a copy of DATA: {sure}.")
    click.echo(f"Open {output / REPORT}; the full lists are beside it.")
