"""The settings of the next run, which the controls show and change."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from ledcore.files.sources import Upload
from ledcore.model.train_settings import TrainSettings
from pages.state.controls import Choice, bind
from pages.widgets.kept import upload_box


class Draft:
    """It starts from the settings of what is on show, and is kept for that alone."""

    def __init__(self, of: str, start: TrainSettings) -> None:
        self._of, self._kept = of, Choice("train/draft", start, of=of)
        # Choices that await a file or a name, and so are no settings yet.
        self.wants_pairs = Choice("train/wants pairs", False, of=of)
        self.wants_encoder = Choice("train/wants encoder", False, of=of)

    @property
    def settings(self) -> TrainSettings:
        return self._kept.value

    def __getitem__(self, name: str) -> Any:
        return self.settings.values()[name]

    def set(self, **changes: Any) -> None:
        self._kept.set(self.settings.replace(**changes))

    def forget(self) -> None:
        self._kept.forget()
        self.wants_pairs.forget()
        self.wants_encoder.forget()

    def bind(self, name: str, shown: object, record: Callable[[Any], object]) -> dict[str, Any]:
        return bind(f"train/{self._of}/{name}", shown, record)

    def bound(self, name: str) -> dict[str, Any]:
        return self.bind(name, self[name], lambda value: self.set(**{name: value}))

    def file(self, name: str, label: str, check: Callable[[Upload], object], **reset: Any) -> None:
        """A file that stays until the user removes it. `check` refuses a bad one by raising."""

        def take(files: list[Upload]) -> None:
            check(files[0])
            self.set(**{name: files[0]})

        key = f"train/{self._of}/{name}"
        if self[name] is None:
            upload_box(label, key=key, on_upload=take)
        else:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.text(self[name].name, width="stretch")
                remove = partial(self.set, **{name: None}, **reset)
                st.button("Remove", key=f"{key}/remove", on_click=remove)
