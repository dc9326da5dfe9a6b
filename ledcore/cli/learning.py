"""What the commands that learn a distance share: their flags, and their table of scores."""

from collections.abc import Callable
from dataclasses import fields
from fractions import Fraction
from functools import wraps
from pathlib import Path
from typing import Any, TypeAlias

import click
import pandas as pd

from ledcore.base.errors import InputError
from ledcore.base.messages import flag
from ledcore.cli.options import Command, dataset_options, report_reading
from ledcore.cli.progress_bar import progress_bar
from ledcore.cli.writing import aligned, print_notes
from ledcore.dataset import Dataset
from ledcore.features.encoders.catalogue import download_notice
from ledcore.features.extraction import chosen_feature, most_bins
from ledcore.features.registry import CHOSEN_BY, titles
from ledcore.features.settings import DEFAULT_FEATURES, FeatureSettings
from ledcore.files.datasets.assembly import read_dataset
from ledcore.files.sources import decode, read_file
from ledcore.histograms.solvers.paper.objective import check_size, memory_needed
from ledcore.model.evaluation import Evaluation
from ledcore.model.report import Report
from ledcore.model.train_settings import TrainSettings

Prepare: TypeAlias = Callable[..., tuple[Dataset, TrainSettings]]


def share(value: str | float) -> float:
    """A flag's value such as 0.25, 1/3 or 25%, from 0 up to but not including 1."""
    text = str(value).strip()
    try:
        number = Fraction(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except (ValueError, ZeroDivisionError):
        number = Fraction(-1)
    if not 0 <= number < 1:
        raise ValueError(f"{value!r} is not a share below 1, such as 0.25, 1/3 or 25%.")
    return float(number)


def _vocabulary_size(value: str) -> int | str | None:
    named = {"auto": "auto", "all": None}
    if value.lower() in named:
        return named[value.lower()]
    if not (value.isdecimal() and int(value) >= 2):
        raise InputError(
            f"--vocabulary takes auto, all or a whole number from 2 up, not {value!r}."
        )
    return int(value)


def _stop_words(value: str) -> Any:
    named = {"auto": "auto", "english": "english", "none": None}
    if value.lower() in named:
        return named[value.lower()]
    if not Path(value).is_file():
        raise InputError(
            f"--stop-words takes auto, english, none or a file of words, not {value!r}."
        )
    return [decode(read_file(value).data)]


def _flag(name: str, default: object, kind: Any, help: str, **more: Any) -> Callable[..., Command]:
    return click.option(name, default=default, type=kind, help=help, show_default=True, **more)


def _feature_flag(name: str, field: str, help: str, **more: Any) -> Callable[..., Command]:
    """A flag for a field of `FeatureSettings`. If it is not given, the library's default holds."""
    default = getattr(DEFAULT_FEATURES, field)
    return click.option(
        name, field, help=f"{help} Default: {default}." if default else help, **more
    )


_FEATURE_PARSERS = {"vocabulary_size": _vocabulary_size, "stop_words": _stop_words}
_FLAGS = [
    _flag(
        "--solver", "tree", click.Choice(["tree", "batch", "sgd"]), "The last two are the paper's."
    ),
    _flag("--form", "eht", click.Choice(["eht", "metric"]), "The paper's distance, or a metric."),
    _feature_flag(
        "--vocabulary", "vocabulary_size", "How many of the commonest words.", metavar="auto|N|all"
    ),
    _feature_flag(
        "--stop-words", "stop_words", "Words to leave out.", metavar="auto|english|none|FILE"
    ),
    *(
        _feature_flag(
            flag(field),
            field,
            f"What to count in {kind}.",
            type=click.Choice(["auto", *titles(kind)]),
        )
        for kind, field in CHOSEN_BY.items()
    ),
    _feature_flag(
        "--encoder",
        "encoder",
        "A pretrained model, by its name on the hub or its folder.",
        metavar="NAME|FOLDER",
    ),
    _flag(
        "--tree", None, Path, "A Newick tree over the bins, as the chain's shape.", metavar="FILE"
    ),
    _flag("--tree-lengths", "learned", click.Choice(["learned", "kept"]), "Of that tree's edges."),
    _flag(
        "--pairs", None, Path, "Learn from this table of id, id, same/different.", metavar="FILE"
    ),
    click.option("--no-labels", is_flag=True, help="Learn from co-occurrence; labels only score."),
    click.option("--no-equal-depth", is_flag=True, help="Keep totals that differ between classes."),
    _flag("--seed", 0, click.IntRange(0, 2**31), "For splits, visual words and the solver."),
]


def learning_options(command: Command) -> Command:
    """Add DATA and the flags. The command gets `data`, and `prepare` to call when it is ready.

    `prepare(**settings)` reads the files, and returns the dataset and the settings.
    """

    @wraps(command)
    def gather(
        data: Path,
        reading: dict[str, Any],
        solver: str,
        form: str,
        tree: Path | None,
        tree_lengths: str,
        pairs: Path | None,
        no_labels: bool,
        no_equal_depth: bool,
        seed: int,
        **own: Any,
    ) -> None:
        given = {field.name: own.pop(field.name, None) for field in fields(FeatureSettings)}

        def prepare(**more: Any) -> tuple[Dataset, TrainSettings]:
            settings = TrainSettings(
                features=_feature_settings(given),
                tree=None if tree is None else read_file(tree),
                pairs=None if pairs is None else read_file(pairs),
                use_labels=not no_labels,
                equal_depth=not no_equal_depth,
                seed=seed,
                **more,
            ).replace(solver=solver, form=form, tree_lengths=tree_lengths)
            features = settings.features_used
            with progress_bar() as monitor:
                dataset = read_dataset(data, **reading, monitor=monitor)
            report_reading(dataset)
            is_pretrained = "encoder" in chosen_feature(dataset, features).options
            if is_pretrained and (notice := download_notice(dataset.kind, features.encoder)):
                print_notes([notice])
            if solver != "tree":
                check_size(bins := most_bins(dataset, features))
                need = f"{max(1, memory_needed(bins) // 10**6):,} MB for {bins:,} × {bins:,} bins"
                print_notes([f"The {solver} solver needs about {need}."])
            return dataset, settings

        command(data=data, prepare=prepare, **own)

    decorated = dataset_options(gather)
    for option in reversed(_FLAGS):
        decorated = option(decorated)
    return click.argument("data", type=Path)(decorated)


def print_scores(scores: Report | Evaluation) -> None:
    """One row per method, with deviations over several splits, then the verdict."""
    titles = {"accuracy": "5-NN accuracy", "map": "Mean average precision"}
    guessing = {"distance": "Always the commonest class", "accuracy": scores.chance}
    if scores.is_uneven:
        titles["balanced_accuracy"] = "Balanced accuracy"
        guessing["balanced_accuracy"] = scores.balanced_chance

    def cell(row: dict[Any, Any], measure: str) -> str:
        value, spread = row.get(measure), row.get(f"{measure}_std")
        if pd.isna(value):
            return ""
        return f"{value:.3f}" if pd.isna(spread) else f"{value:.3f} ± {spread:.3f}"

    rows = [*scores.table().to_dict("records"), guessing]
    cells = [[str(row["distance"]), *(cell(row, measure) for measure in titles)] for row in rows]
    click.echo(aligned([["Distance", *titles.values()], *cells]))
    click.echo("\n" + click.wrap_text(scores.verdict))


def _feature_settings(given: dict[str, str | None]) -> FeatureSettings:
    named: dict[str, Any] = {
        field: _FEATURE_PARSERS.get(field, str)(value)
        for field, value in given.items()
        if value is not None
    }
    return FeatureSettings(**named)
