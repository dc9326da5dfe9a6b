"""The distances that are compared, in the order in which results list them."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from ledcore.base.errors import InputError
from ledcore.dataset import Dataset, Kind
from ledcore.model.distances import (
    classifiers,
    dne,
    ecology,
    itml,
    ldml,
    led,
    lrml,
    nca,
    plain,
    plml,
)
from ledcore.model.distances.method import Method, UserTree

METHODS: dict[str, Method] = {
    "l1": plain.L1,
    "weights": led.WEIGHTS,
    "led": led.LED,
    "learned-tree": led.LEARNED_TREE,
    "euclidean": plain.EUCLIDEAN,
    "cosine": plain.COSINE,
    "hellinger": plain.HELLINGER,
    "chi2": plain.CHI2,
    "tfidf": plain.TFIDF,
    "bray-curtis": ecology.BRAY_CURTIS,
    "jaccard": ecology.JACCARD,
    "jensen-shannon": ecology.JENSEN_SHANNON,
    "aitchison": ecology.AITCHISON,
    "unifrac": ecology.UNIFRAC,
    "weighted-unifrac": ecology.WEIGHTED_UNIFRAC,
    "linear": classifiers.LINEAR,
    "forest": classifiers.FOREST,
    "itml": itml.ITML,
    "nca": nca.NCA,
    "dne": dne.DNE,
    "ldml": ldml.LDML,
    "lrml": lrml.LRML,
    "plml": plml.PLML,
}
RIVALS = tuple(key for key, method in METHODS.items() if method.role == "rival")
_alone = partial(Method, colour="#7a7f87", role="extra", index=plain.by_total)
# What a report may list. An item's total is a control that LED must beat; a text's is its length.
SCORED = METHODS | {
    "total": _alone("Total count alone"),
    "length": _alone("Text length alone"),
    "predict": replace(METHODS["led"], name="Predicted labels", colour="#14507a", role="extra"),
}


def standard_methods(
    kind: Kind, rivals: Iterable[str] = (), *, has_tree: bool = False
) -> list[str]:
    """LED, the distances that are always scored for this kind of item, and the chosen rivals."""
    chosen = check_methods(rivals, RIVALS)
    return [
        key
        for key, method in METHODS.items()
        if key in chosen
        or (method.suits(kind, has_tree) and (key not in RIVALS or method.is_default))
    ]


def available_rivals(dataset: Dataset, tree: object = None) -> list[str]:
    """The rivals that can be asked for, beyond those that are scored anyway."""
    suited = [key for key in RIVALS if METHODS[key].suits(dataset.kind, tree is not None)]
    return [key for key in suited if not METHODS[key].is_default]


def tree_obstacle(key: str, tree: UserTree | None) -> str:
    """Why this method cannot be used with this tree, or with none; "" if it can."""
    method = METHODS[key]
    if method.needs_tree and tree is None:
        return f"{method.name} needs a tree over the bins. Train with one."
    if tree and tree.flaw and method.needs_tree and method.role == "rival":
        return f"{method.name} cannot be computed. {tree.flaw}"
    return ""


def display_names(methods: Iterable[str], control: str) -> dict[str, str]:
    """Each method's name, made exact for a model with this control and these other methods."""
    names = {key: SCORED[key].name for key in methods}
    exact = {"led": "LED, your tree"} if "learned-tree" in names else {}
    if control == "euclidean":
        exact |= {"euclidean": "Euclidean (untrained)", "l1": "L1"}
    elif control == "cosine":
        exact |= {"cosine": "Cosine on the vectors"}
    return {key: exact.get(key, name) for key, name in names.items()}


def check_methods(methods: Iterable[str], known: Iterable[str] = METHODS) -> list[str]:
    """`methods` in the standard order, without repeats."""
    is_one = isinstance(methods, str) or not isinstance(methods, Iterable)
    chosen, known = [methods] if is_one else list(methods), list(known)
    if unknown := [
        method for method in chosen if not isinstance(method, str) or method not in known
    ]:
        raise InputError(f"{unknown[0]!r} is not one of these methods: {', '.join(known)}.")
    return [method for method in known if method in chosen]
