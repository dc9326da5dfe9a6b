"""What the commands that learn from a dataset share: their flags, its reading, and the scores."""

from collections.abc import Callable
from fractions import Fraction
from pathlib import Path
from typing import Any

import click
import pandas as pd

from ledcore.base.errors import InputError
from ledcore.base.messages import flag
from ledcore.cli import Command, together
from ledcore.cli.options import dataset_options
from ledcore.cli.progress_bar import progress_bar
from ledcore.cli.writing import aligned, print_notes, report_reading
from ledcore.dataset import Dataset
from ledcore.features.encoders.catalogue import download_notice
from ledcore.features.extraction import chosen_feature, most_bins
from ledcore.features.registry import CHOSEN_BY, titles
from ledcore.features.settings import FeatureSettings
from ledcore.files.datasets.assembly import read_dataset
from ledcore.files.sources import noted_text, read_file
from ledcore.histograms.solvers.paper.objective import check_size, memory_needed
from ledcore.model.evaluation import Evaluation
from ledcore.model.report import Report
from ledcore.model.train_settings import TrainSettings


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


def _stop_words(value: str) -> str | list[str] | None:
    named = {"auto": "auto", "english": "english", "none": None}
    if value.lower() in named:
        return named[value.lower()]
    if not Path(value).is_file():
        raise InputError(
            f"--stop-words takes auto, english, none or a file of words, not {value!r}."
        )
    words, _, notes = noted_text(read_file(value).data, value, None)
    print_notes(notes)
    return [words]


def _flag(name: str, default: object, kind: Any, help: str, **more: Any) -> Callable[..., Command]:
    return click.option(name, default=default, type=kind, help=help, show_default=True, **more)


# These are fields of `FeatureSettings`.
feature_options = together(
    *(
        _flag(
            flag(field),
            "auto",
            click.Choice(["auto", *titles(kind)]),
            f"What to compare in {kind}.",
        )
        for kind, field in CHOSEN_BY.items()
    ),
    click.option(
        "--encoder",
        metavar="NAME|FOLDER",
        help="A pretrained model, by its name on the hub or its folder.",
    ),
)
# DATA and the flags that `prepared` takes.
learning_options = together(
    click.argument("data", type=Path),
    _flag(
        "--solver", "tree", click.Choice(["tree", "batch", "sgd"]), "The last two are the paper's."
    ),
    _flag("--form", "eht", click.Choice(["eht", "metric"]), "The paper's distance, or a metric."),
    _flag("--vocabulary", "auto", str, "How many of the commonest words.", metavar="auto|N|all"),
    click.option(
        "--stop-words", metavar="auto|english|none|FILE", help="Words to leave out. Default: auto."
    ),
    feature_options,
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
    dataset_options,
)


def prepared(
    data: Path,
    reading: dict[str, Any],
    vocabulary: str,
    stop_words: str | None,
    tree: Path | None,
    pairs: Path | None,
    no_labels: bool,
    no_equal_depth: bool,
    **named_alike: Any,
) -> tuple[Dataset, TrainSettings]:
    """Read the files that the flags name. The flags `named_alike` are settings of that name."""
    settings = TrainSettings().replace(
        vocabulary_size=_vocabulary_size(vocabulary),
        stop_words="auto" if stop_words is None else _stop_words(stop_words),
        tree=None if tree is None else read_file(tree),
        pairs=None if pairs is None else read_file(pairs),
        use_labels=not no_labels,
        equal_depth=not no_equal_depth,
        **named_alike,
    )
    dataset = read_reported(data, reading, settings.features_used)
    if (solver := settings.estimator().solver) != "tree":
        check_size(bins := most_bins(dataset, settings.features_used))
        need = f"{max(1, memory_needed(bins) // 10**6):,} MB for {bins:,} × {bins:,} bins"
        print_notes([f"The {solver} solver needs about {need}."])
    return dataset, settings


def read_reported(data: Path, reading: dict[str, Any], features: FeatureSettings) -> Dataset:
    """Read `data`. Print what the reader found, and what these features would download."""
    with progress_bar() as monitor:
        dataset = read_dataset(data, **reading, monitor=monitor)
    report_reading(dataset)
    if "encoder" in chosen_feature(dataset, features).options:
        print_notes([download_notice(dataset.kind, features.encoder)])
    return dataset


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
