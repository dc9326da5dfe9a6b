"""A progress bar on standard error, for a terminal only."""

from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from ledcore.base.progress import Monitor, Step


@contextmanager
def progress_bar() -> Iterator[Monitor]:
    """A monitor that draws a bar, which is wiped when the work ends."""
    layout = "{percentage:3.0f}% |{bar:24}| {elapsed} {desc}"
    with tqdm(total=1, bar_format=layout, disable=None, leave=False, miniters=0) as bar:

        def show(step: Step) -> None:
            bar.set_description_str(step.stage, refresh=False)
            bar.update(min(step.fraction, 1) - bar.n)

        yield show
