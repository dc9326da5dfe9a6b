"""Results that a page keeps between runs, and that go when their user does."""

from collections.abc import Callable, Hashable
from typing import Literal, TypeVar

import streamlit as st

from ledcore.base.memo import Memo
from pages.server import visitors

Result = TypeVar("Result")

_everyone = Memo()


def remembered(
    slot: Hashable,
    inputs: object,
    compute: Callable[[], Result],
    *,
    keep: int = 1,
    scope: Literal["tab", "browser", "server"] = "tab",
) -> Result:
    """`compute()`, unless `inputs` equal one of the last `keep` inputs of this `slot`.

    A result in the browser's scope survives a reload. The server's is for samples only.
    """
    if scope == "server":
        memo = _everyone
    elif scope == "browser":
        memo = visitors.current().memo
    else:
        memo = st.session_state.setdefault("memo", Memo())
    return memo.get(slot, inputs, compute, keep=keep)
