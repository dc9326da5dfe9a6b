"""Redraws Home's two pictures from the samples: `python -m pages.home.draw_pictures`.

They are files so that Home need not compute. Their background is clear, to suit both themes.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import ledcore
from ledcore.base.colours import DISTANCES, GREEN, GREY, PINK, RED
from ledcore.files.images import data_url
from ledcore.geometry.hyperplanes import from_coefficients, to_coefficients
from ledcore.model.distances.known_methods import METHODS
from pages.state.study import SAMPLES

HERE = Path(__file__).parent
HITS = 4
D_Q = 'd<tspan baseline-shift="sub" font-size="11">Q</tspan>'
STYLE = """
text { font-family: system-ui, sans-serif; fill: #5b606b }
@media (prefers-color-scheme: dark) { text { fill: #aeb3bd } }
image { clip-path: inset(0 round 6px) }
"""


def tag(name: str, content: str = "", /, **attributes: object) -> str:
    listed = " ".join(f'{key.replace("_", "-")}="{value}"' for key, value in attributes.items())
    return f"<{name} {listed}>{content}</{name}>"


def text(x: float, y: float, words: str, colour: str | None = None, size: int = 14) -> str:
    style = f"fill: {colour}; font-weight: 700" if colour else ""
    return tag("text", words, x=x, y=y, font_size=size, style=style)


def retrieval() -> Iterator[str]:
    """The held-out photo on which LED gains most, among those that show only free photos."""
    model = ledcore.train(ledcore.read_dataset(ledcore.sample_path(SAMPLES["photos"].path)))
    methods, thumbnails = ["led", "euclidean"], model.thumbnails or []
    assert model.report is not None

    def hits(query: int, method: str) -> list[int]:
        return model.neighbors(query, HITS, method)["row"].tolist()

    def gain(query: int) -> tuple[bool, int]:
        led, plain = (model.labels[hits(query, method)] for method in methods)
        needs_no_credit = "animals" not in {model.labels[query], *led, *plain}
        return needs_no_credit, sum(led == model.labels[query]) - sum(plain == model.labels[query])

    def photo(row: int, x: int, y: int, side: int) -> str:
        box = {"x": x, "y": y, "width": side, "height": side}
        source = data_url(thumbnails[row])
        return tag("image", href=source, preserveAspectRatio="xMidYMid slice", **box)

    query = max(np.flatnonzero(model.held_out).tolist(), key=gain)
    yield text(0, 66, "Query") + photo(query, 0, 74, 112) + text(0, 204, model.labels[query])
    for top, method in zip([14, 140], methods, strict=True):
        yield text(132, top, METHODS[method].name, METHODS[method].colour, 15)
        for place, row in enumerate(hits(query, method)):
            left, is_right = 132 + 99 * place, model.labels[row] == model.labels[query]
            yield photo(row, left, top + 8, 91)
            yield tag("circle", cx=left + 76, cy=top + 84, r=11, fill=GREEN if is_right else RED)
            yield text(left + 70, top + 89, "✓" if is_right else "✗", "white")
    led, plain = (model.report.map[method] for method in methods)
    yield text(0, 264, "A query that favours LED. Mean average precision over all", size=13)
    summary = f"{model.report.n_test} held-out photos: LED {led:.2f}, Euclidean {plain:.2f}."
    yield text(0, 281, summary, size=13)


def lines() -> Iterator[str]:
    """Galton's least-squares line beside a tilted and a lifted copy."""
    points = pd.read_csv(ledcore.sample_path("points/galton.csv")).to_numpy()
    fit = ledcore.fit_hyperplane(points)
    coefficients, centre = to_coefficients(fit), points.mean(axis=0)
    tilted = coefficients + 0.14 * np.array([1, -centre[0]])
    lifted = coefficients + np.array([0, 3.5])
    places, counts = np.unique(points, axis=0, return_counts=True)
    ends = centre[0] + np.array([-5.2, 5.2])
    for left, name, other in [(0, "Tilted a little", tilted), (270, "Lifted clear", lifted)]:

        def on_screen(x: float, y: float, left: int = left) -> tuple[float, float]:
            return round(left + 122 + 23 * (x - centre[0])), round(124 - 13 * (y - centre[1]))

        yield text(left, 14, name, PINK, 15)
        for place, count in zip(places, counts, strict=True):
            x, y = on_screen(*place)
            yield tag("circle", cx=x, cy=y, r=f"{1 + count**0.5 * 0.7:.1f}", fill=GREY, opacity=0.4)
        for (slope, intercept), colour in [(coefficients, GREEN), (other, PINK)]:
            (x1, y1), (x2, y2) = (on_screen(x, slope * x + intercept) for x in ends)
            yield tag("line", x1=x1, y1=y1, x2=x2, y2=y2, stroke=colour, stroke_width=3)
        d_q = ledcore.PointCloud(points).distance(fit, from_coefficients(other), sign="upward")
        dual = ledcore.dual_euclidean(fit, from_coefficients(other))
        yield text(left, 236, f"By the points ({D_Q}): {d_q:.1f}", DISTANCES["d_q"])
        yield text(left, 256, f"By slope and intercept: {dual:.1f}", DISTANCES["dual_euclidean"])
    yield text(0, 281, "Galton's heights of parents and children, and their fitted line.", size=13)


if __name__ == "__main__":
    for draw in (retrieval, lines):
        content = "\n".join([tag("style", STYLE), *draw()])
        picture = tag("svg", content, xmlns="http://www.w3.org/2000/svg", viewBox="0 0 520 286")
        (HERE / f"{draw.__name__}.svg").write_text(picture, "utf-8")
