"""The palette of the pages and the report. Mid-tones, so that each reads on white and near-black.

The first hues follow the Okabe–Ito palette for colour-blind readers.
"""

BLUE, ORANGE, GREEN, PINK, SKY = "#1f83c9", "#e08a00", "#00a077", "#cc79a7", "#56b4e9"
RED, OLIVE, PURPLE, BROWN, GREY = "#d55e00", "#a39a1f", "#8d6fd1", "#a9795a", "#8a8f98"

CATEGORIES = [BLUE, ORANGE, GREEN, PINK, PURPLE, RED, SKY, OLIVE, BROWN, GREY]
# For the distances that are not in the model's registry, or are drawn without a model.
DISTANCES = {
    "led": BLUE,
    "l1": ORANGE,
    "d_q": BLUE,
    "dual_euclidean": ORANGE,
    "hausdorff": GREEN,
    "frechet": PINK,
    "dtw": PURPLE,
}


def category(index: int) -> str:
    """The colour of class, cluster or line number `index`."""
    return CATEGORIES[index % len(CATEGORIES)]
