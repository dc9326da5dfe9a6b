"""The scripts behind "Show the code"."""

from ledcore.geometry.fitting.learners import Model
from ledcore.geometry.fitting.linear import PENALISED
from ledcore.geometry.hyperplanes import is_vertical
from ledcore.geometry.predictions import ModelComparison
from ledcore.geometry.scaled_cloud import typical_distance
from ledlab.pictures.lines.compared_models import given_predictions
from ledlab.pictures.lines.compared_planes import ComparedPlanes
from ledlab.pictures.lines.lines_scene import ModelKey
from ledlab.pictures.points.point_selection import Selection


def script(comparison: ComparedPlanes) -> str:
    weighted = comparison.edited[1] is not None
    parts = [
        _points(comparison),
        _models(comparison),
        _cloud(comparison, weighted),
        _report(comparison),
    ]
    return "\n".join("\n".join(lines) + "\n" for lines in parts)


def _points(comparison: ComparedPlanes) -> list[str]:
    selection, scene = comparison.selection, comparison.scene
    lines = [selection.code().rstrip()]
    if not comparison.has_edits:
        return lines
    if selection.weights is None:
        lines.append("weights = np.ones(len(points))")
    if any(scene.shift):
        lines.append(f"points = points + {scene.shift}")
    if gone := [row for row in scene.removed if row < len(selection.values)]:
        lines.append(f"gone = {gone}")
        lines.append("points, weights = np.delete(points, gone, axis=0), np.delete(weights, gone)")
    if scene.added:
        lines.append(f"new = np.array({list(scene.added)})  # x, y, weight")
        lines.append("points, weights = np.vstack([points, new[:, :2]]), np.r_[weights, new[:, 2]]")
    return lines


def _models(comparison: ComparedPlanes) -> list[str]:
    rows = [
        f"    {_model(comparison, key, plane.tolist())},  # {name}"
        for (key, name), plane in zip(comparison.names.items(), comparison.hyperplanes, strict=True)
    ]
    lines = ["# Each row is (n, c), with n·x + c = 0.", "models = np.array([", *rows, "])"]
    if comparison.degree > 1:
        powers = f"points[:, :1] ** np.arange(1, {comparison.degree + 1})"
        lines.append(f"points = np.column_stack([{powers}, points[:, 1]])")
    if comparison.classes is not None and not comparison.thresholds:
        lines.append("points = points[:, :-1]  # a boundary lies among the predictors")
    if comparison.scene.view == "fits":
        solved = "-np.delete(models, -2, axis=1) / models[:, -2:-1]"
        lines.append(f"coefficients = {solved if comparison.is_solved else 'models'}")
    return lines


def _model(comparison: ComparedPlanes, key: ModelKey, plane: list[float]) -> str:
    if key in comparison.moved or key not in comparison.methods:
        return repr(plane)
    arguments = ["points", repr(key)]
    if comparison.selection.weights is not None:
        arguments.append("weights=weights")
    if key in PENALISED:
        arguments.append(f"penalty={comparison.penalty}")
    if comparison.degree > 1:
        arguments.append(f"degree={comparison.degree}")
    call = f"ledcore.fit_hyperplane({', '.join(arguments)})"
    return f"np.insert({call}, 1, 0)" if comparison.thresholds else call


def _cloud(comparison: ComparedPlanes, weighted: bool) -> list[str]:
    scene, space = comparison.scene, comparison.space
    lines = []
    if scene.standardised:
        if weighted or scene.gaussian or not space.moments.deviations.all():
            lines.append(f"mean = np.array({space.origin.tolist()})")
            lines.append(f"scale = np.array({space.scale.tolist()})")
        else:
            lines.append("mean, scale = points.mean(axis=0), points.std(axis=0)")
        lines.append("points = (points - mean) / scale")
        offsets = "models[:, :-1] @ mean + models[:, -1]"
        lines.append(f"models = np.column_stack([models[:, :-1] * scale, {offsets}])")
    if not scene.gaussian:
        return [*lines, f"cloud = ledcore.PointCloud(points{', weights' if weighted else ''})"]
    mean, covariance = (part.tolist() for part in space.gaussian())
    return [*lines, f"cloud = ledcore.PointCloud.from_gaussian({mean}, {covariance})"]


def _report(comparison: ComparedPlanes) -> list[str]:
    options = f"sign={comparison.sign!r}"
    if comparison.variant != "signed":
        options += f", variant={comparison.variant!r}"
    lines = [
        "for model in models[1:]:",
        f"    print('d_Q', cloud.distance(models[0], model, {options}))",
    ]
    dual = "print('dual-Euclidean', ledcore.dual_euclidean(models[0], model))"
    if is_vertical(comparison.hyperplanes).any():
        lines += ["    if models[0, -2] and model[-2]:  # neither is vertical", f"        {dual}"]
    else:
        lines.append(f"    {dual}")
    lines.append(f"print(cloud.pairwise(models, {options}))")
    if comparison.scene.view == "fits":
        bandwidth = typical_distance(comparison.d_q)
        lines.append(f"print(cloud.kernel(models, bandwidth={bandwidth}, {options}))")
        lines.append("print(coefficients)")
    if len(comparison.names) > 2:
        lines += [
            "for i, j in zip(*np.triu_indices(len(models), 1)):",
            "    has_dual = models[i, -2] and models[j, -2]",
            "    dual = ledcore.dual_euclidean(models[i], models[j]) if has_dual else None",
            f"    print('pair', i, j, cloud.distance(models[i], models[j], {options}), dual)",
        ]
    return lines


def models_script(
    flexibility: str,
    selection: Selection,
    found: ModelComparison,
    names: dict[str, Model],
    given: dict[str, str],
    pair: tuple[str, str],
) -> str:
    task = found.task
    count, classes = task.numbers.shape[1], selection.points.classes.get(selection.chosen[-1])
    target = f"np.array({classes})[points[:, -1].astype(int)]" if classes else "points[:, -1]"
    arguments = ["models", "X", *(["y"] if task.y is not None else [])]
    if selection.weight_column:
        arguments.append("weights=weights")
    if len(task.classes) > 2 and not classes:
        arguments.append("classify=True")
    if found.probability_of:
        arguments.append(f"probability_of={found.probability_of}")
    arguments.append(f"flexibility={flexibility!r}")

    def column_code(column: str) -> str:
        if selection.points.table.kind(column) != "text":
            return selection.column_code(column)
        predicted = given_predictions(selection, task, column)
        spellings = dict(zip(selection.points.text(column), predicted, strict=True))
        cells = selection.column_code(column, text=True)
        is_plain = all(cell == name for cell, name in spellings.items())
        return cells if is_plain else f"[{spellings}[cell] for cell in {cells}]"

    models = [f"    {name!r}: {column_code(column)}," for name, column in given.items()]
    models += [f"    {name!r}: {model!r}," for name, model in names.items()]
    lines = [
        f"import pandas as pd\n{selection.code()}",
        f"X = pd.DataFrame(points[:, :{count}], columns={selection.columns[:count]})",
        *([f"y = {target}"] if task.y is not None else []),
        "# A scikit-learn estimator, fitted or not, can stand here too.",
        "models = {",
        *models,
        "}",
        f"found = ledcore.compare_models({', '.join(arguments)})",
        "print(found.scores)",
        "print(found.distances)\n",
        f"where = found.disagreement({pair[0]!r}, {pair[1]!r})",
        "print(where.region, where.share_of_points, where.share_of_distance)",
        "print(where.gaps[where.rows[:5]])",
    ]
    return "\n".join(lines)
