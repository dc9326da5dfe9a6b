"""`LED`, the scikit-learn estimator of the hitting-time distance."""

from copy import copy
from dataclasses import replace
from functools import partial
from numbers import Integral, Real
from os import PathLike
from typing import Any, BinaryIO, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_array, check_random_state
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import type_of_target, unique_labels
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from ledcore.base.arrays import Floats, Ints, Labels, Matrix
from ledcore.base.errors import InputError
from ledcore.base.progress import Monitor, Step, silent
from ledcore.base.voting import vote, vote_shares
from ledcore.histograms.chains.tree_chain import TreeChain
from ledcore.histograms.distance import Distance, mean_histogram, own_copy
from ledcore.histograms.solvers.inputs import Examples, Pairs, Run, Settings
from ledcore.histograms.solvers.paper import descent
from ledcore.histograms.solvers.tree import solver

_SOLVERS = {"tree": solver.solve, "batch": descent.solve, "sgd": descent.solve}
_COMPACT = [np.uint8, np.uint16, np.uint32]  # dense counts of these types are kept as they are
_ARRAY_CHECKS: dict[str, Any] = {"accept_sparse": "csr", "dtype": [np.float64, *_COMPACT]}


class LED(Settings, ClassifierMixin, BaseEstimator):
    """Nearest-neighbour classifier under a learned expected hitting time distance.

    The rows of X are counts over bins, dense or sparse. Fitting learns a Markov chain T over the
    bins; two rows are near when one's surplus walks quickly to the other's.

    Args:
        solver: "tree" learns bin weights and a tree-shaped chain. "batch" and "sgd" are the LED
            and LED-SGD of Zhan et al. (2016), which learn a dense T alone and need d × d memory.
        n_neighbors: How many neighbours vote. A tie goes to the class of the nearer one.
        random_state: A seed, a RandomState, or None.
        form: "eht" for the paper's distance aᵀCb, or "metric" for the true metric
            sqrt(−δᵀCδ/2) of the same chain.
        max_iter: The most iterations. None is the solver's own limit, and 0 keeps its start.
        validation_fraction: The share of the training data that decides when to stop.
        tree_lengths: "learned" or "kept": what becomes of the lengths of a `tree` given to `fit`.
        dissimilar_weight: λ, the weight of different-class pairs. This and the rest serve
            "batch" and "sgd" only.
        pair_neighbors: Each item is paired with this many Euclidean neighbours.
        pair_radius: ε. If set, each item is instead paired with those within this distance.
        init: "uniform" or "random", the first chain.
        floor: No entry of T falls below this share of the uniform chain's.

    Attributes:
        classes_, n_features_in_, n_iter_: As in scikit-learn.
        transition_matrix_: The chain T, d × d, made when it is read.
        bin_weights_: The factor on each bin's typical share; all 1 for the paper's solvers.
        learned_: False if validation found nothing better than the untrained distance, which
            the model then is.
        damping_summary_: A sentence on how strongly counts are damped, or "" if they are not.
        history_: Each iteration's `loss` and `validation` score.

    >>> X = [[5, 1, 0, 0], [1, 4, 0, 0], [0, 0, 4, 1], [0, 1, 1, 5]]
    >>> model = LED(n_neighbors=1).fit(X, ["cat", "cat", "dog", "dog"])
    >>> model.predict([[0, 0, 2, 2]]).tolist(), model.predict_proba([[0, 0, 2, 2]]).tolist()
    (['dog'], [[0.0, 1.0]])
    >>> model.kneighbors(X[:1], 2)[1].tolist(), model.top_transitions(0, k=1)[0].tolist()
    ([[0, 1]], [1])
    >>> model.pairwise(X).shape, model.histograms(X).shape, model.embed(X).shape
    ((4, 4), (4, 4), (4, 6))
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "solver": [StrOptions(set(_SOLVERS))],
        "n_neighbors": [Interval(Integral, 1, None, closed="left")],
        "random_state": ["random_state"],
        "form": [StrOptions({"eht", "metric"})],
        "max_iter": [Interval(Integral, 0, None, closed="left"), None],
        "validation_fraction": [Interval(Real, 0, 1, closed="neither")],
        "tree_lengths": [StrOptions({"learned", "kept"})],
        "dissimilar_weight": [Interval(Real, 0, None, closed="left")],
        "pair_neighbors": [Interval(Integral, 1, None, closed="left")],
        "pair_radius": [Interval(Real, 0, None, closed="neither"), None],
        "init": [StrOptions({"uniform", "random"})],
        "floor": [Interval(Real, 0, 1, closed="neither")],
    }

    def fit(
        self,
        X: Matrix,
        y: ArrayLike | None = None,
        *,
        must_link: ArrayLike | None = None,
        cannot_link: ArrayLike | None = None,
        bin_positions: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        unlabelled: Matrix | None = None,
        tree: TreeChain | None = None,
        chain: TreeChain | None = None,
        like: Distance | None = None,
        monitor: Monitor = silent,
    ) -> Self:
        """Learn from labels `y`, from pairs of row numbers, or from co-occurrence alone.

        Args:
            X: Counts, n items × d bins.
            y: One class per item.
            must_link, cannot_link: (m, 2) row numbers of items that are alike and unlike. The
                distance is then learned from these, and `y` only serves `predict`.
            bin_positions: Where the bins lie (d × k), as colours do. It shapes the tree.
            groups: A subject, author or site for each item. Validation keeps each on one side.
            unlabelled: Counts of further items. They shape the "tree" solver's chain, which
                the labels then change only where they reach. They are not searched.
            tree: A chain over the bins whose shape the "tree" solver takes in place of growing
                one. `ledcore.train` makes it from a Newick file.
            chain: A finished chain, which the "tree" solver keeps unless it has pairs or a `tree`.
                `ledcore.train` gives one for vectors, whose bins already hold the labels.
            like: The `distance_` of a model over the same bins. The "tree" solver then takes the
                start that is most like it, so that a fold can stand in for that model.
            monitor: Called with each step. It stops the fit by raising. The steps that are
                a `Snapshot` hold the distance so far.

        Returns:
            This model.
        """
        self._validate_params()
        fitted = copy(self)  # so that a cancelled or failed fit leaves this model as it was
        counts, y = fitted._checked_training_data(X, y, reset=True)
        classes, codes = (None, None) if y is None else np.unique(y, return_inverse=True)
        pairs = Pairs.from_links(must_link, cannot_link, counts.shape[0])
        run = self._start_run(monitor)
        run.bin_positions = fitted._checked_positions(bin_positions)
        run.tree, run.like = fitted._checked_tree(tree), like
        if chain is not None and tree is None and self.solver == "tree":
            fitted._checked_tree(chain)
            ones = np.ones(chain.n_bins)
            run.start = Distance(chain, ones, ones, mean_histogram(counts), run.metric)
        if unlabelled is not None:
            run.unlabelled = fitted._checked_counts(unlabelled)
        examples = Examples(counts, codes, groups=_group_numbers(groups, counts.shape[0]))
        if len(pairs):
            pairs = pairs.with_both_kinds(len(examples), run.rng)
            examples = replace(examples, codes=None, pairs=pairs)
        distance = _SOLVERS[self.solver](examples, run)
        self.__dict__ = fitted._adopt(distance, counts, classes, codes, run.history).__dict__
        return self

    @available_if(lambda self: self.solver == "sgd")
    def partial_fit(self, X: Matrix, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """Add items as they arrive, and learn from their pairs with all the items so far.

        Args:
            X, y: The new items' counts and classes.
            classes: Classes to expect. Not required, since a new one may appear at any time.

        Returns:
            This model.
        """
        self._validate_params()
        is_first = getattr(self, "_codes", None) is None
        counts, labels = self._checked_training_data(X, y, reset=is_first)
        if labels is None:
            raise InputError("partial_fit needs the labels y of the new items.")
        n_new, known = len(labels), [] if classes is None else [np.asarray(classes)]
        if not is_first:
            known.append(self.classes_)
            labels = np.concatenate([self.classes_[self._codes], labels])
            stored = self._index.counts
            counts = own_copy(sparse.vstack([sparse.csr_array(stored), sparse.csr_array(counts)]))
        all_classes = unique_labels(labels, *known)
        codes = np.searchsorted(all_classes, labels)
        run = self._start_run(silent, history=[] if is_first else self.history_)
        current = None if is_first else self.distance_
        distance = descent.partial_solve(Examples(counts, codes), n_new, current, run)
        return self._adopt(distance, counts, all_classes, codes, run.history)

    def predict(self, X: Matrix) -> Labels:
        """For each row of counts X, the commonest label among its nearest training items."""
        voters = self._voters(X)
        return self.classes_[vote(voters, len(self.classes_))]

    def predict_proba(self, X: Matrix) -> Floats:
        """For each row of counts X, each class's share of the votes, in the order of `classes_`."""
        return vote_shares(self._voters(X), len(self.classes_))

    def kneighbors(
        self, X: Matrix | None = None, n_neighbors: int | None = None
    ) -> tuple[Floats, Ints]:
        """Find the nearest training items.

        Args:
            X: Rows of counts. If None, the training items, none of which finds itself.
            n_neighbors: How many to find, if not the model's own number.

        Returns:
            Distances and row numbers, each queries × neighbours, nearest first.
        """
        check_is_fitted(self)
        k = self.n_neighbors if n_neighbors is None else n_neighbors
        if X is None:
            return self._index.nearest(self._index.counts, k, exclude=np.arange(len(self._index)))
        return self._index.nearest(self._checked(X), k)

    def histograms(self, X: Matrix) -> Matrix:
        """The counts X as the chain sees them: damped, weighted, normalised. Sparse if X is."""
        counts = self._checked(X)
        return self.distance_.histograms(counts)

    def pairwise(self, X: Matrix, Y: Matrix | None = None) -> Floats:
        """The matrix of distances from each row of counts X to each row of Y, or of X itself."""
        queries = self._checked(X)
        index = self.distance_.index(queries if Y is None else self._checked(Y))
        distances = np.empty((queries.shape[0], len(index)))
        for rows, block in index.scan(queries, lambda rows, block: (rows, block)):
            distances[rows] = block
        return distances

    def embed(self, X: Matrix) -> Matrix:
        """Coordinates for each row of counts X, in which the true-metric form is Euclidean."""
        counts = self._checked(X)
        return self.distance_.embed(counts)

    def top_transitions(
        self, q: int, k: int = 4, *, outgoing: bool = False, among: int | None = None
    ) -> tuple[Ints, Floats]:
        """The bins that most readily turn into bin q. `TrainedModel.words` lists them by name.

        Args:
            q: A bin's column number.
            k: How many bins to list.
            outgoing: Rank by T[q, p] in place of T[p, q].
            among: List only bins below this number. A vocabulary has its commonest words first,
                so 1,500 keeps names and misspellings out of a word table.

        Returns:
            The bins p and their transition probabilities, largest first.
        """
        check_is_fitted(self)
        chain = self.distance_.chain
        if not isinstance(q, Integral) or not 0 <= q < chain.n_bins:
            raise InputError(f"There is no bin {q!r}: the bins are 0 to {chain.n_bins - 1}.")
        if k < 1:
            raise InputError(f"k must be at least 1, not {k}.")
        if among is not None and among < 1:
            raise InputError(f"among must be at least 1, not {among}.")
        values = chain.row(q) if outgoing else chain.column(q)
        if chain.n_bins > 2 and np.ptp(np.delete(values, q)) <= 1e-12:
            raise InputError(
                f"Every step {'from' if outgoing else 'to'} bin {q} is equally likely, as in an "
                "untrained chain, so there is nothing to rank. Try more items, more labels or "
                "another solver."
            )
        ranked = np.argsort(-values[:among], kind="stable")
        bins = ranked[ranked != q][:k]
        return bins, values[bins]

    @property
    def transition_matrix_(self) -> Floats:
        return self.distance_.chain.matrix().copy()

    @property
    def bin_weights_(self) -> Floats:
        return self.distance_.weights.copy()

    @property
    def learned_(self) -> bool:
        return not self.distance_.is_untrained

    @property
    def damping_summary_(self) -> str:
        power = float(np.median(self.distance_.damping))
        if power > 0.9:
            return ""
        like = ", much as by a logarithm" if power < 0.3 else ""
        return f"Counts are damped by a power of about {power:.1f}{like}."

    @property
    def n_iter_(self) -> int:
        return len(self.history_)

    def save(self, path: str | PathLike[str] | BinaryIO) -> None:
        """Write the model, with its training rows and labels, to a path or a binary file."""
        from ledcore.histograms.storage import save

        check_is_fitted(self)
        save(self, path)

    @classmethod
    def load(cls, path: str | PathLike[str] | BinaryIO) -> Self:
        """Read a file from `save`, or the LED inside a model from the app or the command."""
        from ledcore.histograms.storage import load

        return load(path, cls())

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "distance_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        tags.target_tags.required = False
        # The checks' blobs are not histograms: normalising two features leaves a single number.
        tags.classifier_tags.poor_score = True
        return tags

    def _checked_training_data(
        self, X: Matrix, y: ArrayLike | None, reset: bool
    ) -> tuple[Matrix, Labels | None]:
        check = partial(validate_data, self, reset=reset, ensure_min_features=2 if reset else 1)
        counts, labels = (
            (check(X, **_ARRAY_CHECKS), None) if y is None else check(X, y, **_ARRAY_CHECKS)
        )
        check_non_negative(counts, "LED")
        if labels is not None and (kind := type_of_target(labels)) not in ("binary", "multiclass"):
            raise InputError(f"Unknown label type: {kind}. y must hold one class per row.")
        is_compact = not sparse.issparse(counts) and counts.dtype in _COMPACT
        return counts.copy() if is_compact else own_copy(counts), labels

    def _checked(self, X: Matrix) -> Matrix:
        check_is_fitted(self)
        return self._checked_counts(X)

    def _checked_counts(self, X: Matrix) -> Matrix:
        counts = validate_data(self, X, reset=False, **_ARRAY_CHECKS)
        check_non_negative(counts, "LED")
        return counts

    def _checked_positions(self, bin_positions: ArrayLike | None) -> Floats | None:
        if bin_positions is None:
            return None
        positions = check_array(bin_positions, ensure_2d=False, dtype=float)
        if len(positions) != self.n_features_in_:
            raise InputError(
                f"bin_positions has {len(positions)} rows, but X has {self.n_features_in_} bins."
            )
        return positions.reshape(len(positions), -1)

    def _checked_tree(self, tree: TreeChain | None) -> TreeChain | None:
        if tree is not None and self.solver != "tree":
            raise InputError(f'Only the "tree" solver can take your tree, not "{self.solver}".')
        if tree is not None and getattr(tree, "n_bins", None) != self.n_features_in_:
            raise InputError(f"tree must be a chain over the {self.n_features_in_} bins of X.")
        return tree

    def _start_run(self, monitor: Monitor, history: list[Step] | None = None) -> Run:
        history = list(history or [])
        seed = check_random_state(self.random_state).randint(2**31)
        rng = np.random.default_rng([seed, len(history)])
        return Run(Settings(**self.get_params()), rng, monitor, history)

    def _adopt(
        self,
        distance: Distance,
        counts: Matrix,
        classes: Labels | None,
        codes: Ints | None,
        history: list[Step],
    ) -> Self:
        self.distance_, self._index, self.history_ = distance, distance.index(counts), history
        self.classes_: Labels = np.array([]) if classes is None else classes
        self._codes = codes
        return self

    def _voters(self, X: Matrix) -> Ints:
        check_is_fitted(self)
        if self._codes is None:
            raise InputError("This model was fitted without labels, so it cannot predict one.")
        return self._codes[self.kneighbors(X, min(self.n_neighbors, len(self._index)))[1]]


def _group_numbers(groups: ArrayLike | None, n_rows: int) -> Ints | None:
    if groups is None:
        return None
    names = np.asarray(groups, dtype=str)
    if names.shape != (n_rows,):
        raise InputError(f"groups has shape {names.shape}, but X has {n_rows} rows.")
    return np.unique(names, return_inverse=True)[1]
