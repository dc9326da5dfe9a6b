"""A model with the data that made it, and the samples that everyone shares."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import ledcore
from ledcore.files.sources import Upload
from pages.state.remembering import remembered

if TYPE_CHECKING:  # Home lists the user's work, and must not wait for NumPy and pandas
    from ledcore import Dataset, TrainedModel


@dataclass(frozen=True)
class Sample:
    title: str
    about: str
    path: str
    # The arguments of `read_dataset` and of `train`. Those in FILE_OPTIONS name other samples.
    reading: dict[str, str] = field(default_factory=dict)
    options: dict[str, Any] = field(default_factory=dict)


SAMPLES = {
    "texts": Sample("Sample texts", "definitions of nouns", "texts/wordnet.csv"),
    "photos": Sample("Sample photos", "photos in five classes", "photos/photos.zip"),
    "counts": Sample(
        "Sample counts",
        "gut microbes of 12 mice on two diets",
        "counts/table.tsv",
        {
            "metadata": "counts/metadata.tsv",
            "label_column": "diet",
            "group_column": "mouse",
            "bin_names": "counts/taxonomy.tsv",
        },
        {
            "tree": "counts/tree.nwk",
            "rivals": ("bray-curtis", "jaccard", "aitchison"),
            "hold_out": 0.5,
        },
    ),
}
FILE_OPTIONS = ("metadata", "bin_names", "vectors", "tree")


@dataclass(frozen=True, eq=False)
class Study:
    """A model as the pages show it. One that came from a file has no dataset."""

    id: str  # the model's entry, or a key of SAMPLES; the same after a restart
    name: str
    model: "TrainedModel"
    dataset: "Dataset | None" = None  # what the model was trained on
    as_read: "Dataset | None" = None  # the same, before the corrections
    dataset_id: str = ""  # the dataset's entry, or a key of SAMPLES
    relabelled: dict[str, str] = field(default_factory=dict)  # the new label, by id
    removed: tuple[str, ...] = ()  # ids
    file_name: str = ""  # of the model file
    missing: str = ""  # why a model that was trained here has no dataset now

    @property
    def sample(self) -> str | None:
        """The key in SAMPLES, if the dataset is a sample."""
        return self.dataset_id if self.dataset_id in SAMPLES else None

    @property
    def is_shared(self) -> bool:
        """Whether all users see this very model."""
        return self.id in SAMPLES

    def code(self) -> str:
        """Lines of Python that leave this model in `model`, and its data, if any, in `dataset`."""
        if self.as_read is None or self.model.settings is None:
            return f"import ledcore\n\nmodel = ledcore.TrainedModel.load({self.file_name!r})\n"
        code = reading_code(self.as_read, self.sample)
        if self.relabelled or self.removed:
            code += f"dataset = dataset.corrected({self.relabelled}, {list(self.removed)})\n"
        return f"{code}model = {self.model.settings.code(_path_code)}\n"


def reading_code(dataset: "Dataset", sample: str | None = None) -> str:
    """Lines of Python that leave `dataset`, as it was read, in a variable of that name."""
    return f"import ledcore\n\ndataset = {reading_call(dataset, sample)}\n"


def reading_call(dataset: "Dataset", sample: str | None = None, **further: str) -> str:
    """The call that reads `dataset`, with its corrections and any `further` options."""
    options = {**further, **(dataset.origin.options if dataset.origin else {})}
    arguments = [_path_code(SAMPLES[sample].path if sample else dataset.name)] + [
        f"{name}={_path_code(value.name) if isinstance(value, Upload) else repr(value)}"
        for name, value in options.items()
    ]
    return f"ledcore.read_dataset({', '.join(arguments)})"


def _path_code(name: str) -> str:
    """An expression for the path of a sample's file, or of the user's."""
    bundled = [[s.path, *s.reading.values(), *s.options.values()] for s in SAMPLES.values()]
    is_sample = "/" in name and any(name in names for names in bundled)
    return f"ledcore.sample_path({name!r})" if is_sample else repr(name)


def _with_files(arguments: dict[str, Any]) -> dict[str, Any]:
    return arguments | {
        name: Upload(path, ledcore.sample_path(path).read_bytes())
        for name, path in arguments.items()
        if name in FILE_OPTIONS
    }


def sample_dataset(key: str) -> "Dataset":
    def read() -> "Dataset":
        sample = SAMPLES[key]
        return ledcore.read_dataset(ledcore.sample_path(sample.path), **_with_files(sample.reading))

    return remembered(("dataset", key), None, read, scope="server")


def train_sample(key: str) -> "TrainedModel":
    return ledcore.train(sample_dataset(key), **_with_files(SAMPLES[key].options))


def sample_study(key: str) -> Study:
    """A sample with its model, which all users share."""

    def load() -> Study:
        from pages.state import precomputed

        dataset = sample_dataset(key)
        model = precomputed.load_model(key, dataset) or train_sample(key)
        return Study(key, SAMPLES[key].title, model, dataset, dataset, key)

    return remembered(("study", key), None, load, scope="server")
