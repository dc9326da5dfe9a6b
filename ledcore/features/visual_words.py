"""Photos as counts of visual words, overall or by place (Lazebnik, Schmid and Ponce 2006).

Patches are described by SIFT (Lowe 2004) on a regular grid. A keypoint detector finds few points
in a small photo, and a grid recognises categories better (Fei-Fei and Perona 2005).

Descriptors and words are small whole numbers, so their float32 products are exact, and no
codebook or count depends on the number of threads. scikit-learn's k-means does not promise that.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

from ledcore.base.arrays import Floats, Ints
from ledcore.base.compiled import kernel
from ledcore.base.parallel import map_chunks
from ledcore.base.progress import Monitor, Step, portion, silent
from ledcore.features.featuriser import Featuriser, TrainingSet
from ledcore.features.photo_batches import count_photos, map_photos, remembered_counts
from ledcore.files.bundle import Section
from ledcore.files.images import pixels
from ledcore.histograms.rows import members_of

LONG_SIDE = 200  # pixels, so that a patch covers the same share of every photo
CELL = 6  # pixels; also the step of the grid
PATCH = 4  # cells
DIRECTIONS = 8
DESCRIPTOR_SIZE = PATCH * PATCH * DIRECTIONS
FAINT = 30.0  # a patch with less gradient is not scaled up to full length: it is mostly noise
CODEBOOK_PHOTOS = 500
CODEBOOK_DESCRIPTORS = 50_000
ROUNDS = 12


@dataclass(frozen=True)
class WordGrids:
    """How many words there are, and for each grid its cells per side and the weight of a match."""

    feature: str
    n_words: int
    grids: tuple[tuple[int, int], ...]

    @property
    def bin_names(self) -> list[str]:
        return [
            f"pattern {word + 1}" + (f", cell {cell + 1} of {side}×{side}" if side > 1 else "")
            for side, _ in self.grids
            for cell in range(side * side)
            for word in range(self.n_words)
        ]

    def fit(self, training: TrainingSet, monitor: Monitor) -> tuple[Featuriser, Floats]:
        """Learn a codebook from a sample of the training photos' patches, and count all photos."""
        photos, random = training.dataset.photos or [], np.random.default_rng(training.seed)

        def learn_and_count() -> tuple[Featuriser, Floats]:
            chosen = [photos[row] for row in random.permutation(training.rows)[:CODEBOOK_PHOTOS]]
            patches = _sample_patches(chosen, random, portion(monitor, 0, 0.12))
            codebook = learn_codebook(patches, self.n_words, random, portion(monitor, 0.12, 0.3))
            featuriser = VisualWords(self, codebook)
            return featuriser, featuriser.transform(photos, portion(monitor, 0.3, 1))

        key = (self.feature, training.seed, training.rows.tobytes())
        return remembered_counts(training.dataset, key, learn_and_count)

    def load(self, section: Section) -> Featuriser:
        return VisualWords(self, section.array("codebook", "u", (self.n_words, DESCRIPTOR_SIZE)))


BAG = WordGrids("sift", 1000, ((1, 1),))
PYRAMID = WordGrids("pyramid", 72, ((1, 1), (2, 1), (4, 2)))


class VisualWords(Featuriser):
    """Counts each patch of a photo for its nearest word in the `codebook`."""

    kind = "photos"

    def __init__(self, layout: WordGrids, codebook: Ints) -> None:
        self.layout, self.codebook = layout, codebook
        self.feature, self.bin_names = layout.feature, layout.bin_names

    def to_section(self) -> Section:
        return Section({}, {"codebook": self.codebook})

    def transform(self, items: Sequence[bytes], monitor: Monitor = silent) -> Floats:
        return count_photos(lambda image: self.count(dense_sift(image)), items, monitor)

    def count(self, descriptors: Ints) -> Floats:
        """The histogram of one photo's grid of descriptors."""
        words, size = nearest_words(descriptors, self.codebook), len(self.codebook)
        parts = []
        for side, weight in self.layout.grids:
            rows, columns = ((2 * np.arange(n) + 1) * side // (2 * n) for n in words.shape)
            bins = (rows[:, None] * side + columns) * size + words
            parts.append(weight * np.bincount(bins.ravel(), minlength=side * side * size))
        return np.concatenate(parts).astype(float)


def _sample_patches(photos: list[bytes], random: np.random.Generator, monitor: Monitor) -> Ints:
    places = random.random(CODEBOOK_DESCRIPTORS // len(photos))

    def sample(photo: bytes) -> Ints:
        descriptors = dense_sift(pixels(photo)).reshape(-1, DESCRIPTOR_SIZE)
        return descriptors[np.unique((places * len(descriptors)).astype(int))]

    return np.concatenate(map_photos(sample, photos, "Sampling patches", monitor))


def learn_codebook(
    descriptors: Ints, size: int, random: np.random.Generator, monitor: Monitor
) -> Ints:
    """`size` typical descriptors, by k-means from a random start."""
    count = len(descriptors)
    codebook = descriptors[random.choice(count, size, replace=count < size)]
    values = descriptors.astype(np.float32)
    for done in range(ROUNDS):
        monitor(Step("Learning visual words", done / ROUNDS))
        chunks = map_chunks(lambda rows: nearest_words(values[rows], codebook), count, 2048)
        words = np.concatenate(list(chunks))
        members = members_of(words, size).astype(float)
        sizes = members.sum(axis=1)
        used = sizes > 0
        codebook[used] = np.rint((members @ values)[used] / sizes[used, None])
    return codebook


def nearest_words(descriptors: Ints | Floats, codebook: Ints) -> Ints:
    """The index of each descriptor's nearest word."""
    words = codebook.astype(np.float32)
    closeness = descriptors.reshape(-1, DESCRIPTOR_SIZE).astype(np.float32) @ words.T
    closeness -= np.einsum("ij,ij->i", words, words) / 2
    return closeness.argmax(axis=1).reshape(descriptors.shape[:-1])


def dense_sift(image: Ints) -> Ints:
    """The uint8 descriptors of an H × W × 3 image, as rows × columns × 128."""
    scale = LONG_SIDE / max(image.shape[:2])
    height, width = (max(round(side * scale), PATCH * CELL) for side in image.shape[:2])
    grey = np.asarray(Image.fromarray(image).convert("L").resize((width, height)), np.float32)
    down, right = np.gradient(grey)
    cells = _pool(np.sqrt(down * down + right * right), np.arctan2(down, right))
    patches = sliding_window_view(cells, (PATCH, PATCH, DIRECTIONS))
    patches = patches.reshape(*patches.shape[:2], DESCRIPTOR_SIZE)

    length = _lengths(patches)
    clipped = np.minimum(patches, 0.2 * length)  # no single edge dominates
    unit = clipped / _lengths(clipped) * np.minimum(length / FAINT, 1)
    return np.minimum(512 * unit, 255).astype(np.uint8)


def _lengths(patches: Floats) -> Floats:
    return np.sqrt(np.einsum("ijk,ijk->ij", patches, patches))[..., None] + 1e-6


@kernel
def _pool(strength: Floats, angle: Floats) -> Floats:
    """Share each gradient among its two nearest directions and four nearest cells."""
    height, width = strength.shape
    cells = np.zeros((height // CELL + 3, width // CELL + 3, DIRECTIONS), np.float32)
    for y in range(height):
        row, low = divmod((y + 0.5) / CELL + 0.5, 1.0)
        for x in range(width):
            across = (x + 0.5) / CELL + 0.5
            turn = (angle[y, x] / (2 * np.pi) + 1) * DIRECTIONS
            far, onward = across - int(across), turn - int(turn)
            for i in range(2):
                for j in range(2):
                    share = strength[y, x] * (low if i else 1 - low) * (far if j else 1 - far)
                    cell = cells[int(row) + i, int(across) + j]
                    cell[int(turn) % DIRECTIONS] += share * (1 - onward)
                    cell[(int(turn) + 1) % DIRECTIONS] += share * onward
    return cells[1:-2, 1:-2].copy()
