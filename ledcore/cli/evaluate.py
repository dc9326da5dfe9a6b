"""`ledlab evaluate`."""

import json
import math
from typing import Any

import click

from ledcore.cli.learning import learning_options, prepared, print_scores, share
from ledcore.cli.progress_bar import progress_bar
from ledcore.cli.writing import aligned, print_notes
from ledcore.model.distances.known_methods import RIVALS
from ledcore.model.evaluation import Evaluation, evaluate_splits
from ledcore.model.verdict import MEASURES


@click.command()
@click.option("--splits", default=5, type=click.IntRange(1, 1000), help="How many. Default: 5.")
@click.option(
    "--hold-out", default="1/3", type=share, metavar="SHARE", help="For the test. Default: 1/3."
)
@click.option("--hold-out-classes", is_flag=True, help="Test on classes that training never saw.")
@click.option("--own-split", is_flag=True, help="Use the file's train and test parts, once.")
@click.option(
    "--rival", "rivals", multiple=True, type=click.Choice(RIVALS), help="Score it too; repeatable."
)
@click.option("--tests", is_flag=True, help="Also print the tests behind the verdict.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@learning_options
def command(splits: int, hold_out_classes: bool, tests: bool, as_json: bool, **flags: Any) -> None:
    """Score LED beside plain distances and a linear classifier on DATA.

    Each split trains on two thirds of every class, and tests on the rest.
    """
    dataset, settings = prepared(**flags)
    with progress_bar() as monitor:
        result = evaluate_splits(dataset, settings, splits, hold_out_classes, monitor)
    print_notes(result.notes, shown=dataset.notes)
    if as_json:
        notes = list(dict.fromkeys([*dataset.notes, *result.notes]))
        click.echo(json.dumps(_summary(result) | {"notes": notes}, indent=2))
        return
    print_scores(result)
    if tests:
        rows = [[*row[:2], f"p = {row[2]:.2g}"] for row in result.conclusion.tests.to_numpy()]
        click.echo(f"\n{aligned(rows)}\n\n{click.wrap_text(result.conclusion.method)}")


def _summary(result: Evaluation) -> dict[str, Any]:
    scores = result.table().drop(columns="distance").to_dict("index")
    return {
        "methods": {
            method: {name: None if math.isnan(value) else value for name, value in row.items()}
            | {
                f"{measure}_by_split": [
                    getattr(report, measure)[method] for report in result.reports
                ]
                for measure in MEASURES
            }
            for method, row in scores.items()
        },
        "splits": len(result.reports),
        "n_train": result.reports[0].n_train,
        "n_test": result.reports[0].n_test,
        "best_baseline": result.best_baseline,
        "p_value": result.p_value(result.best_baseline),
        "verdict": result.verdict,
        "helped": result.conclusion.helped,
        "outcome": result.conclusion.outcome,
        "control": result.reports[0].control,
        "chance": result.chance,
        "n_test_groups": result.reports[0].n_groups,
        "tests": result.conclusion.tests.to_dict("records"),
    }
