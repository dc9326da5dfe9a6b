"""The errors that reach users as a plain message."""

from collections.abc import Iterable

from ledcore.base.messages import Answer, Message


class InputError(ValueError):
    """Input that cannot be used. The text names the cause and what to do about it.

    Args:
        text: One or two plain sentences.
        place: The row, column or file at fault.
        options: The keyword arguments that may correct it.
        choices: For a question: the values of the first option that fit the file.

    Attributes:
        message: `str(error)`, with the attributes `text`, `kind`, `place`, `options` and
            `choices`.

    >>> error = InputError("Choose the decimal mark.", place="row 3", options=("decimal",))
    >>> str(error), error.message.place
    ('Choose the decimal mark (--decimal).', 'row 3')
    """

    def __init__(
        self,
        text: str = "",
        *,
        place: str = "",
        options: tuple[str, ...] = (),
        choices: Iterable[Answer] = (),
    ) -> None:
        if isinstance(text, Message) and not options:  # a refusal that is raised again
            place, options, choices, text = text.place, text.options, text.choices, text.text
        self.message = Message(text, "error", place=place, options=options, choices=choices)
        super().__init__(self.message)


class Cancelled(Exception):
    """Raised by a monitor to stop the work that reports to it."""
