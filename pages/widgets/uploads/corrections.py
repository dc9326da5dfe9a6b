"""The user's corrections to how an upload is read, and what the reader found."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias, TypeVar

import pandas as pd
import streamlit as st

from ledcore.base.errors import InputError
from ledcore.base.messages import Message, as_message
from ledcore.base.progress import Monitor
from ledcore.dataset import Findings
from pages.state import workspace
from pages.state.controls import bind
from pages.state.parsed import READING
from pages.state.store import Entry, Files
from pages.widgets.downloads import download_table
from pages.widgets.jobs import run_job
from pages.widgets.notices import show_notes

Result = TypeVar("Result")
Change: TypeAlias = Callable[[dict[str, Any]], dict[str, Any]]
GUESS = "(guess)"  # a select box cannot show None as a choice
_ABOUT_COLUMNS = (
    *("label_column", "id_column", "text_column", "group_column", "split_column"),
    *("review_column", "ignore_columns", "keep_columns"),
)
_RENAME_COLUMNS = ("sheet", "header_row", "separator", "transpose")
_MOST_SHOWN = 1000


@dataclass
class Reading:
    """One upload's corrections, by the reader's keywords, and the results made with them."""

    key: str  # of its controls
    file: object
    corrections: dict[str, Any]
    save: Callable[[Change], object]
    error: Message | None = None  # the first of this run

    def stage(self, name: str, inputs: object, work: Callable[[], Result]) -> Result | None:
        """`work()`, done again only when `inputs` change. A refusal is left in `error`."""
        cache, attempt = workspace.current().cache, partial(_attempt, work)
        result, message = cache.get((self.key, name), (self.file, inputs), attempt)
        self.error = self.error or message
        return result

    def read(
        self, name: str, inputs: object, source: Files, work: Callable[[Monitor], Result]
    ) -> Result | None:
        """A stage that reads `source`: it waits for memory, and shows its progress as `name`."""

        def attempt(monitor: Monitor) -> tuple[Result | None, Message | None]:
            return _attempt(partial(work, monitor))

        job = partial(run_job, name, attempt, key=(self.file, inputs), quick=True, on=source)
        outcome, no_room = _attempt(job)  # that refusal is not remembered, as room may come
        result, message = outcome or (None, no_room)
        self.error = self.error or message
        return result

    def bind(self, option: str, guess: object) -> dict[str, Any]:
        """The arguments that make a widget show a guess, and record a change as a correction."""
        shown = self.corrections.get(option, guess)
        return bind(f"{self.key}/{option}", shown, partial(self.correct, option))

    def choose(
        self, option: str, label: str, guess: object, choices: Mapping[Any, str], **more: Any
    ) -> None:
        guess = GUESS if guess is None else guess
        shown: Any = self.corrections.get(option, guess)
        shown = tuple(shown) if isinstance(shown, list) else shown  # JSON keeps no tuples
        offered = {**choices, shown: choices.get(shown, str(shown))}
        binding = bind(f"{self.key}/{option}", shown, partial(self.correct, option))
        st.selectbox(label, offered, format_func=offered.__getitem__, width=170, **binding, **more)

    def correct(self, option: str, value: Any, **how: Any) -> None:
        """Record a correction, as `corrected` makes it."""
        self._change(lambda chosen: corrected(chosen, option, value, **how))

    def undo_button(self, keeping: Collection[str] = ()) -> None:
        """Buttons that take back the last correction, and all of them but those to keep."""
        file, before = st.session_state.get(f"{self.key}/before", (None, None))

        def button(label: str, icon: str, key: str, change: Change) -> None:
            record = partial(self._change, change)
            st.button(label, icon=icon, type="tertiary", key=f"{self.key}/{key}", on_click=record)

        if file == self.file and before != self.corrections:
            button("Undo", ":material/undo:", "back", lambda _: before)
        if self.corrections.keys() - set(keeping):
            kept: Change = lambda chosen: {k: v for k, v in chosen.items() if k in keeping}  # noqa: E731
            button("Guess again", ":material/restart_alt:", "undo", kept)

    def _change(self, change: Change) -> None:
        """What is kept is changed, not replaced, since another tab may have corrected it too."""
        st.session_state[f"{self.key}/before"] = self.file, self.corrections
        self.corrections = change(self.corrections)
        self.save(change)


def corrected(
    chosen: Mapping[str, Any],
    option: str,
    value: Any,
    *,
    add: bool = False,
    vacated: Collection[str] = (),
) -> dict[str, Any]:
    """`chosen` with one correction, and without those that it outdates.

    None goes back to the guess. With `add`, a list extends the option's. The `vacated` columns
    lose their roles.
    """
    if add and isinstance(value, list):
        value = [*chosen.get(option, []), *value]
    stale = {option}
    if option in _RENAME_COLUMNS:
        stale |= set(_ABOUT_COLUMNS)
    if option == "sheet":
        stale |= {"header_row", "decimal", "date_order", "transpose"}
    elif option == "metadata" and value:  # “no labels” was said of the first file alone
        stale |= {role for role in ("label_column", "group_column") if chosen.get(role) == ""}
    elif option in _ABOUT_COLUMNS and value:  # a column has one role
        vacated = value if isinstance(value, list) else [value]
    rest = {name: each for name, each in chosen.items() if name not in stale}
    for name in rest.keys() & _ABOUT_COLUMNS:
        if isinstance(rest[name], list):
            rest[name] = [column for column in rest[name] if column not in vacated]
        elif rest[name] in vacated:
            rest[name] = None
    return {
        name: each
        for name, each in (rest | {option: value}).items()
        if each not in (None, [], GUESS)
    }


def _attempt(work: Callable[[], Result]) -> tuple[Result | None, Message | None]:
    try:
        return work(), None
    except InputError as error:
        return None, error.message


def kept_reading(entry: Entry) -> Reading:
    """The corrections that are kept with `entry`."""
    key, save = f"{entry.kind}/{READING}", partial(entry.update, READING, dict)
    return Reading(key, (entry.id, entry.version), entry.read(READING, dict), save)


def show_findings(result: Findings, key: str) -> None:
    """The notes and the skipped rows or files of a dataset, a table, points or tracks."""
    show_notes(result.notes)
    show_skipped(result, key)


def show_skipped(result: Findings, key: str) -> None:
    if not (skipped := result.skipped):
        return

    def listing(most: int | None = None) -> pd.DataFrame:
        rows = [(entry.where, as_message(entry.reason).text) for entry in skipped[:most]]
        return pd.DataFrame(rows, columns=["Where", "Why"])

    with st.expander(f"Left out: {len(skipped):,}", icon=":material/warning:"):
        st.dataframe(listing(_MOST_SHOWN), hide_index=True)
        download_table(listing, "left-out", key=f"{key}/left-out", label="Download the list")
