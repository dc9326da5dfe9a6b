"""What every scene over points holds: which table, and which of its columns."""

from dataclasses import dataclass
from functools import cache
from typing import Annotated, Any, ClassVar, Literal, Self, TypeAlias

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from ledcore.base.locations import sample_path
from ledcore.files.points import point_columns
from ledcore.files.tables.reading import read_table
from ledcore.files.tables.table import Table
from ledlab.pictures.scenes import BaseScene

MAX_PREDICTORS = 50
MOST_PREDICTIONS = 20
LAST_SEED = 1_000_000

SAMPLE_TITLES = {
    "stars": "Stars of CYG OB1",
    "phones": "Belgian phone calls",
    "animals": "Brains and bodies",
    "anscombe": "Anscombe's quartet",
    "galton": "Galton's heights",
    "cars": "Stopping distances",
    "trees": "Cherry trees",
    "hills": "Hill races",
    "duncan": "Occupations",
    "stackloss": "Stack loss",
    "houses": "House sales",
    "penguins": "Penguins",
}
SampleName: TypeAlias = Annotated[str, Meta(pattern=rf"^({'|'.join(SAMPLE_TITLES)})\Z")]
ColumnName: TypeAlias = Annotated[str, Meta(max_length=2000)]


class CarriedTable(msgspec.Struct, frozen=True, omit_defaults=True):
    """A table inside a link, with what it takes to read it as the sender did."""

    name: ColumnName
    text: str
    separator: Literal[",", ";", "tab"]
    header_row: Literal[0, 1] = 1
    decimal: Literal[".", ","] | None = None
    date_order: Literal["day-first", "month-first"] | None = None

    @property
    def options(self) -> dict[str, Any]:
        """Those of `read_table`."""
        names = ("separator", "header_row", "decimal", "date_order")
        return {name: getattr(self, name) for name in names if getattr(self, name) is not None}


class PointChoice(msgspec.Struct, frozen=True, omit_defaults=True):
    """A scene's field for its points."""

    sample: SampleName = "stars"
    # Predictors, then the target, which is "" if there is none. Empty for the usual ones.
    columns: Annotated[tuple[ColumnName, ...], Meta(max_length=MAX_PREDICTORS + 1)] = ()
    own: Annotated[str, Meta(pattern="^[0-9a-f]{0,32}$")] = ""  # the user's table, for the sample
    fill: bool = False
    # Columns that hold models' predictions. None for those whose names say so.
    predictions: Annotated[tuple[ColumnName, ...], Meta(max_length=MOST_PREDICTIONS)] | None = None
    table: CarriedTable | None = None  # in a link only


@dataclass(frozen=True)
class Needs:
    """The columns that a view takes."""

    least: int = 1  # predictors
    most: int = MAX_PREDICTORS
    classes: int = 0  # in a target of text
    predictions: bool = False


class PointScene(BaseScene, frozen=True, omit_defaults=True):
    OF_THE_POINTS: ClassVar[tuple[str, ...]] = ()  # the fields that suit one set of points only

    points: PointChoice = PointChoice()
    weight_column: ColumnName = ""

    @property
    def needs(self) -> Needs:
        return Needs()

    @property
    def made_up(self) -> str | None:
        """The name of the scene's own points, if it does not show `points`."""
        return None

    @property
    def further_columns(self) -> list[str]:
        """Those that are no coordinates, but in which each point needs a value."""
        return [self.weight_column]

    @property
    def own(self) -> str:
        return "" if self.made_up else self.points.own

    @property
    def source(self) -> str:
        return f"{self.family}/{self.made_up or self.points.own or self.points.sample}"

    @property
    def slot(self) -> str:
        return f"{self.source}/{() if self.made_up else self.points.columns}"

    def on(self, choice: PointChoice) -> Self:
        """The same settings, for other points."""
        return replace(self, points=choice).with_edits_of(type(self)())

    def on_entry(self, id: str) -> Self:
        sample = type(self)().points if self.needs.least < 2 else PointChoice("duncan")
        return self.on(PointChoice(own=id) if id else sample)

    def with_edits_of(self, other: Self) -> Self:
        return replace(self, **{name: getattr(other, name) for name in self.OF_THE_POINTS})

    def left_to_the_table(self, columns: Any) -> dict[str, Any]:
        """Values for the fields that wait for the `PointColumns` to decide them."""
        return {}


@cache
def sample_table(sample: str) -> Table:
    return read_table(sample_path(f"points/{sample}.csv"))


def suits(sample: str, needs: Needs) -> bool:
    """Whether it has enough columns. Every sample has two, so most pages need not open it."""
    return needs.least < 2 or len(point_columns(sample_table(sample))) > needs.least
