"""`ledlab neighbors`."""

import json
from pathlib import Path
from typing import Any

import click

from ledcore.base.errors import InputError
from ledcore.base.progress import Step
from ledcore.base.wording import quoted
from ledcore.cli.options import dataset_options
from ledcore.cli.progress_bar import progress_bar
from ledcore.cli.writing import aligned, print_notes, report_reading
from ledcore.model.distances.known_methods import METHODS
from ledcore.model.queries import read_queries
from ledcore.model.trained import Query, TrainedModel


@click.command()
@click.argument("model_file", metavar="MODEL", type=Path)
@click.argument("query")
@click.option("-k", default=5, type=click.IntRange(min=1), show_default=True, help="How many.")
@click.option("--method", default="led", type=click.Choice(list(METHODS)), show_default=True)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@dataset_options
def command(
    model_file: Path, query: str, k: int, method: str, as_json: bool, reading: dict[str, Any]
) -> None:
    """List the items of MODEL that are nearest to QUERY.

    QUERY is a text, a text file, a photo, or a table, folder or ZIP of several queries.
    """
    model = TrainedModel.load(model_file)
    queries, dataset = read_queries(query, model.featuriser, model.schema, **reading)
    if dataset is not None:
        report_reading(dataset)
    print_notes([model.featuriser.download_notice()])
    answers = []
    with progress_bar() as monitor:
        model.featuriser.download(monitor)
        for done, (name, asked) in enumerate(queries):
            monitor(Step("Searching", done / len(queries)))
            answers.append(_answer(model, name, asked, k, method))
    if all("error" in answer for answer in answers):
        raise InputError(answers[0]["error"])
    if as_json:
        click.echo(json.dumps({"method": method, "queries": answers}, indent=2))
    else:
        click.echo("\n\n".join(map(_as_text, answers)))


def _answer(model: TrainedModel, name: str, query: Query, k: int, method: str) -> dict[str, Any]:
    """One bad query among many is reported in its place, and does not stop the others."""
    try:
        resolved = model.resolve(query, name)
    except InputError as error:
        return {"query": name, "error": str(error), "neighbors": []}
    itself = resolved.itself
    hits = model.neighbors(resolved, k, method).rename(columns={"text": "excerpt"})
    return {
        "query": name,
        "itself": None if itself is None else model.ids[itself],
        "neighbors": hits.drop(columns="row").to_dict("records"),
    }


def _as_text(answer: dict[str, Any]) -> str:
    heading = f"Nearest to {quoted(answer['query'])}"
    if "error" in answer:
        return f"{heading}: {answer['error']}"
    if answer["itself"] is not None:
        heading += f" (leaving out the item itself, {quoted(answer['itself'])})"
    rows = [["distance", "id", "label", ""]] + [
        [f"{hit['distance']:.5g}", hit["id"], hit["label"], hit.get("excerpt", "")[:60]]
        for hit in answer["neighbors"]
    ]
    return f"{heading}:\n{aligned(rows)}"
