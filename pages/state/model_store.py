"""One user's models, each with its data, and the training that adds to them."""

import io
import os
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from operator import concat
from pathlib import PurePath
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import msgspec
import psutil
import streamlit as st

import ledcore
from ledcore.base.errors import InputError
from ledcore.base.progress import Monitor, Step
from ledcore.base.wording import quoted
from ledcore.features.encoders.vector_store import vectors_kept_in
from ledcore.files.sources import Upload
from pages.server import hosting, visitors, warmup, workers
from pages.server.job_queue import QUEUE, Job
from pages.state import parsed
from pages.state.heavy import SMALL_BYTES, with_room
from pages.state.store import Entry, Files, Kind, Store, new_id
from pages.state.study import SAMPLES, Study, reading_code, sample_dataset, sample_study

if TYPE_CHECKING:  # Home lists the user's work, and must not wait for NumPy and pandas
    from ledcore import Dataset, TrainedModel
    from ledcore.model.train_settings import TrainSettings

TRAINING = "Training"
MODEL_SUFFIX = ".ledlab"
MOST_RUNS = 2  # that one user has queued or running


class _Corrections(msgspec.Struct):
    """A model's state "recipe": how its data differed from the dataset as read."""

    relabelled: dict[str, str] = {}
    removed: tuple[str, ...] = ()

    def applied(self, dataset: "Dataset") -> "Dataset":
        is_changed = self.relabelled or self.removed
        return dataset.corrected(self.relabelled, self.removed) if is_changed else dataset


@dataclass(frozen=True, eq=False)
class Shown:
    """What the histogram pages show: a model with its data, or either alone."""

    id: str
    name: str
    study: Study | None = None
    entry: Entry | None = None  # of the user's dataset

    @property
    def sample(self) -> str | None:
        return self.study.sample if self.study else None

    @property
    def dataset_id(self) -> str:
        return self.entry.id if self.entry else self.sample or ""

    def dataset(self) -> "Dataset":
        """As it is read at present, which a model on show may predate. Raises InputError."""
        if self.entry:
            return parsed.dataset_of(self.entry)
        if self.sample:
            return sample_dataset(self.sample)
        raise InputError(f"The data of {quoted(self.name)} is not here. Add it on Data.")

    @property
    def settings(self) -> "TrainSettings":
        """What the next run starts from."""
        from ledcore.model.train_settings import TrainSettings
        from pages.state import old_work

        if self.study and self.study.model.settings:
            return self.study.model.settings
        return old_work.settings_of(self.entry, "settings") if self.entry else TrainSettings()

    def code(self) -> str:
        """Lines of Python that leave the dataset in `dataset`."""
        return reading_code(self.dataset(), self.sample)


class ModelStore(Store):
    """A store that trains. Every run adds a model, and none replaces another."""

    def __init__(self, visitor: visitors.Visitor, on_run: Callable[[str], object]) -> None:
        """`on_run` is given the id of the model to come, on the thread of the page that asks."""
        share = 2 * st.get_option("server.maxUploadSize") * 1_000_000
        super().__init__(visitor.folder, None if hosting.is_personal() else share)
        self._jobs, self._on_run = visitor.jobs, on_run
        if visitor.was_forgotten:
            self.warn(
                "This server has restarted, or you were away for a while. It keeps nothing on "
                "disk, so any data or model of yours is gone, and pages show their samples."
            )
        for run, name in self.read("training", dict[str, str]).items():
            if not _is_alive(run):
                self.warn(f"LED Lab stopped while it was training on {quoted(name)}. Train again.")
                self._note_run(run, None)
        self._upgrade_files()

    def _upgrade_files(self) -> None:
        """Once for each file of version 1 that has no model. A model upgrades its own."""
        entries = self.entries()
        done = {*self.read("upgraded", list[str]), *(entry.manifest.dataset for entry in entries)}
        for entry in entries:
            is_old = entry.manifest.version == 1 and entry.id not in done
            if is_old and entry.kind in ("dataset", "points", "tracks"):
                warmup.import_libraries()
                from pages.state import old_work

                old_work.keep_guessed_encoding(entry)
                self.update("upgraded", list[str], partial(concat, [entry.id]))

    def add(self, kind: Kind, files: Files, name: str | None = None) -> Entry:
        entry = super().add(kind, files, name)
        if kind == "dataset" and entry.size > SMALL_BYTES:
            workers.start_spare()  # it loads while the user checks her columns
        return entry

    def add_model(self, file: Upload) -> Entry:
        """Keep a model file. InputError if it is none."""
        model = ledcore.TrainedModel.load(file)
        entry = self.add("model", file)
        entry.change(summary=_summary(model))
        return entry

    def delete(self, entry: Entry) -> None:
        entry.delete()
        if (source := self.entry(entry.manifest.dataset)) and source.kind == "dataset":
            parsed.detach(source, entry.id)

    def models_of(self, dataset_id: str) -> list[Entry]:
        return [entry for entry in self.entries("model") if entry.manifest.dataset == dataset_id]

    def latest_models(self) -> dict[str, str]:
        """By the datasets' ids, the last model of each that is of its present reading."""
        entries = self.entries()
        outdated = {e.id: parsed.outdated(e) for e in entries if e.kind == "dataset"}
        return {
            dataset: model.id
            for model in reversed(entries)
            if (dataset := model.manifest.dataset) in outdated and model.id not in outdated[dataset]
        }

    def shown(self, id: str) -> Shown:
        """A sample, a model, or a dataset with its latest model if it has one."""
        entry = self.entry(id)
        if entry and entry.kind == "dataset" and not (id := self.latest_models().get(id, "")):
            return Shown(entry.id, entry.name, entry=entry)
        study = self.study(id)
        source = None if study.is_shared else self.entry(self._model(id).manifest.dataset)
        return Shown(id, study.name, study, source if source and source.kind == "dataset" else None)

    def study(self, id: str) -> Study:
        """A sample, or a model of the user's with its data. InputError if it cannot be opened."""
        if id in SAMPLES:
            return sample_study(id)
        entry = self._model(id)
        study = self._held(entry, lambda: self._open(entry))
        name = self.names("dataset", "model").get(id, entry.name)
        return study if study.name == name else replace(study, name=name)

    def describe(self, entry: Entry) -> None:
        """Give its summary to a model that was kept without one."""
        try:
            entry.change(summary=_summary(self._load(entry)))
        except InputError as error:
            entry.change(summary=error.message.text)

    def source_of(self, study: Study | Shown) -> Entry:
        """The entry of the study's dataset, which holds the decisions about its items."""
        if (entry := self.owner(study.dataset_id)) is None:
            raise InputError(f"The data of {quoted(study.name)} is not here. Add it on Data.")
        return entry

    def owner(self, id: str) -> Entry | None:
        """The entry `id`. A sample gets one when there is first something to keep about it."""
        with self.lock:
            entry = self.entry(id)
            if entry is None and id in SAMPLES:
                return self.create(id, "sample", SAMPLES[id].title)
            return entry

    def keep_model(self, study: Study, source: Entry) -> None:
        """Add a model that was trained on `source`, under the name of its run."""
        study.model.save(file := io.BytesIO())
        file_name = re.sub(r"[^\w-]+", "-", PurePath(source.name).stem) + MODEL_SUFFIX
        fields = {"file_name": file_name, "dataset": source.id, "summary": _summary(study.model)}
        states = {"recipe": _Corrections(study.relabelled, study.removed)}
        if source.kind == "dataset" and study.as_read is not None:
            parsed.attach(source, study.id, study.as_read)
        with self.lock:
            name = f"{source.name}, run {len(self.models_of(source.id)) + 1}"
            entry = self.create(study.id, "model", name, file.getvalue(), states, **fields)
        if source.exists():
            self._held(entry, lambda: replace(study, name=entry.name, file_name=file_name))

    @property
    def runs(self) -> dict[str, Job]:
        """By the id of the model to come: the runs under way, and failures not yet dismissed."""
        return {str(job.key): job for job in list(self._jobs) if job.name == TRAINING}

    def train(
        self,
        shown: Shown,
        settings: "TrainSettings",
        relabelled: Mapping[str, str] | None = None,
        removed: Iterable[str] = (),
    ) -> None:
        """Queue a run on the dataset on show, with these corrections or else its model's."""
        dataset, study = shown.dataset(), shown.study
        if relabelled is None and study and study.as_read and _is_alike(study.as_read, dataset):
            relabelled, removed = study.relabelled, study.removed
        corrections = _Corrections(dict(relabelled or {}), tuple(removed))
        self._queue(self.source_of(shown), dataset, settings, corrections)

    def retrain(
        self, study: Study, relabelled: Mapping[str, str], removed: Iterable[str] = ()
    ) -> None:
        """Train as `study` was trained, on its dataset as read with these corrections."""
        source, corrections = self.source_of(study), _Corrections(dict(relabelled), tuple(removed))
        assert study.as_read is not None and study.model.settings is not None
        self._queue(source, study.as_read, study.model.settings, corrections)

    def dismiss_run(self, id: str) -> None:
        with visitors.LOCK:
            if job := self.runs.get(id):
                self._jobs.remove(job)

    def _queue(
        self, source: Entry, as_read: "Dataset", settings: "TrainSettings", changes: _Corrections
    ) -> None:
        id, vectors = new_id(), self.vectors_file(source)

        def work(monitor: Monitor) -> None:
            self._note_run(run := f"{id} {_process(os.getpid())}", source.name)
            try:
                dataset = changes.applied(as_read)
                train = partial(_train, dataset, settings, vectors)
                model = with_room("Training on", train, dataset)(monitor)
                monitor(Step("Saving", 1.0))
                corrections = changes.relabelled, changes.removed
                self.keep_model(
                    Study(id, "", model, dataset, as_read, source.id, *corrections), source
                )
            finally:
                self._note_run(run, None)

        self.check_room(0)
        with visitors.LOCK:
            for other, job in self.runs.items():
                if job.ended.is_set() or job.cancelled:
                    self.dismiss_run(other)
            if len(self.runs) >= MOST_RUNS:
                raise InputError(f"You have {MOST_RUNS} runs under way. Wait, or cancel one.")
            self._jobs.append(QUEUE.submit(TRAINING, work, key=id))
        self._on_run(id)

    def vectors_file(self, source: Entry) -> str:
        """Where a pretrained encoder keeps the items' vectors, so that no run repeats its work."""
        if self.folder.path is not None:
            return str(self.folder.place(source.id) / "vectors.sqlite")
        temporary = partial(TemporaryDirectory, prefix="ledlab-", ignore_cleanup_errors=True)
        folder = self.cache.get(("vectors", source.id), None, temporary)  # it goes with the cache
        return str(PurePath(folder.name, "vectors.sqlite"))

    def _note_run(self, run: str, name: str | None) -> None:
        """A run that is still noted when its server has gone was cut short."""
        self.update(
            "training",
            dict[str, str],
            lambda noted: {key: value for key, value in (noted | {run: name}).items() if value},
        )

    def _model(self, id: str) -> Entry:
        if (entry := self.entry(id)) is None:
            raise InputError("This model has been deleted.")
        return entry

    def _held(self, entry: Entry, make: Callable[[], Study]) -> Study:
        has_data = self.entry(entry.manifest.dataset) is not None  # another server may delete it
        return self.cache.get("studies", (entry.id, has_data), make, keep=parsed.IN_MEMORY)

    def _load(self, entry: Entry) -> "TrainedModel":
        from pages.state import old_work

        model = ledcore.TrainedModel.load(entry.as_file())
        if old_work.is_needed(entry):
            model.settings = old_work.settings_of(entry)
        return model

    def _open(self, entry: Entry) -> Study:
        from pages.state import old_work

        model = self._load(entry)
        study = Study(entry.id, entry.name, model, file_name=entry.manifest.file_name)
        if not (source_id := entry.manifest.dataset):
            return study
        changes, source = entry.read("recipe", _Corrections), self.entry(source_id)
        as_read: Dataset | None
        try:
            if source_id in SAMPLES:
                as_read = sample_dataset(source_id)
            elif source is None:
                raise InputError("Its dataset has been deleted.")
            elif old_work.is_needed(entry):
                as_read = old_work.data_of(entry, model, source)
            else:
                as_read = parsed.trained_on(source, entry.id)
            if as_read is None or not model.was_trained_on(dataset := changes.applied(as_read)):
                raise InputError("The data that it was trained on is not here, so train again.")
        except InputError as error:
            return replace(study, missing=error.message.text)
        corrections = changes.relabelled, changes.removed
        return Study(
            entry.id, entry.name, model, dataset, as_read, source_id, *corrections, study.file_name
        )


def _is_alike(one: "Dataset", other: "Dataset") -> bool:
    """Whether corrections to the one make sense for the other."""
    return one.schema.label_column == other.schema.label_column and one.ids == other.ids


def _summary(model: "TrainedModel") -> str:
    """Its verdict, its score beside its control's, and its settings, for Home."""
    score = "No test score"
    if (report := model.report) and "led" in report.accuracy:
        ours, control = (report.accuracy[method] for method in ("led", report.control))
        score = f"{report.conclusion.headline} {ours:.1%} accurate, against {control:.1%} untrained"
    return f"{score} · Settings: {model.settings.summary()}" if model.settings else score


def _process(pid: int) -> str:
    """Its start tells it from a later process with the same number."""
    return f"{pid} {psutil.Process(pid).create_time():.0f}"


def _is_alive(run: str) -> bool:
    with suppress(psutil.Error, IndexError, ValueError):
        return run.endswith(_process(int(run.split()[1])))
    return False


def _train(
    dataset: "Dataset", settings: "TrainSettings", vectors: str, monitor: Monitor
) -> "TrainedModel":
    from ledcore.model.training import Trainer

    with vectors_kept_in(vectors):
        return Trainer(dataset, settings).train(monitor)
