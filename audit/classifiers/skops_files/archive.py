"""Estimators travel as skops files, never as pickles: opening a pickle runs whatever is in it."""

import json
import warnings
import zipfile
from io import BytesIO
from pathlib import PurePath
from typing import Any

import skops.io
from sklearn.base import BaseEstimator, RegressorMixin
from skops.io.exceptions import UntrustedTypesFoundException

from audit.classifiers.skops_files.contents import Contents
from audit.classifiers.skops_files.versions import SavedElsewhere, is_other, is_too_old, mismatch
from audit.classifiers.skops_files.vetting import check_steps, vet
from audit.tables import limits
from audit.tables.messages import listed
from explainers.errors import InputError, Setting
from explainers.models.scikit.adapter import ScikitModel
from explainers.models.scikit.steps import steps_of

# Beyond what skops trusts. It leaves trees out for their unchecked indices; `vet` checks.
TRUSTED = [
    "audit.fairness.estimators.Blend",
    "audit.fairness.estimators.GroupCutoffs",
    "audit.fairness.estimators.GroupReader",
    "fairlearn.preprocessing._correlation_remover.CorrelationRemover",
    "functools.partial",
    "numpy.dtype",
    "scipy.sparse._csr.csr_array",
    "scipy.sparse._csr.csr_matrix",
    *(
        f"sklearn._loss._loss.Cy{loss}"
        for loss in (
            *("AbsoluteError", "ExponentialLoss", "HalfBinomialLoss", "HalfGammaLoss"),
            *("HalfMultinomialLoss", "HalfPoissonLoss", "HalfSquaredError", "HuberLoss"),
            "PinballLoss",
        )
    ),
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
    "sklearn.compose._column_transformer.make_column_selector",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.feature_selection._mutual_info.mutual_info_classif",
    "sklearn.feature_selection._univariate_selection.chi2",
    "sklearn.feature_selection._univariate_selection.f_classif",
    "sklearn.impute._iterative.IterativeImputer",
    "sklearn.impute._iterative._ImputerTriplet",
    "sklearn.metrics._classification.accuracy_score",
    "sklearn.metrics._classification.balanced_accuracy_score",
    "sklearn.metrics._classification.precision_score",
    "sklearn.metrics._classification.recall_score",
    "sklearn.metrics._scorer._CurveScorer",
    "sklearn.metrics._classification.f1_score",
    "sklearn.metrics._ranking.roc_auc_score",
    "sklearn.metrics._scorer._PassthroughScorer",
    "sklearn.metrics._scorer._Scorer",
    "sklearn.model_selection._search_successive_halving.HalvingGridSearchCV",
    "sklearn.model_selection._search_successive_halving.HalvingRandomSearchCV",
    "sklearn.model_selection._split.KFold",
    "sklearn.model_selection._split.StratifiedKFold",
    "sklearn.metrics._dist_metrics.EuclideanDistance64",
    "sklearn.metrics._dist_metrics.ManhattanDistance64",
    "sklearn.neighbors._kd_tree.KDTree",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
    "sklearn.tree._tree.Tree",
    "sklearn.utils._bunch.Bunch",
    "sklearn.utils._metadata_requests.MetadataRequest",
    "sklearn.utils._metadata_requests.MethodMetadataRequest",
    "sklearn.utils.validation.check_array",
]


def dump_model(model: Any) -> bytes:
    """The same model gives the same bytes, and so the same hash.

    skops alone would name each part after its address in memory, and date it.
    """
    places: dict[int | str, int] = {}
    files: dict[str, str] = {}

    def renamed(node: dict[str, Any]) -> dict[str, Any]:
        if isinstance(node.get("__loader__"), str):
            if "__id__" in node:
                node["__id__"] = places.setdefault(node["__id__"], len(places) + 1)
            if old := node.get("file"):
                node["file"] = files.setdefault(old, f"{len(files)}{PurePath(old).suffix}")
        # A vectorizer also keeps the address of the stop words that it last checked.
        if isinstance(checked := node.get("_stop_words_id"), dict):
            checked["content"] = "0"
        return node

    content = BytesIO()
    with (
        zipfile.ZipFile(BytesIO(skops.io.dumps(model))) as saved,
        zipfile.ZipFile(content, "w") as archive,
    ):
        schema = json.loads(saved.read("schema.json"), object_hook=renamed)
        archive.writestr(zipfile.ZipInfo("schema.json"), json.dumps(schema))
        for old, new in files.items():
            archive.writestr(zipfile.ZipInfo(new), saved.read(old))
    return content.getvalue()


def accept(content: bytes, name: str) -> ScikitModel:
    estimator, version = load_estimator(content, name)
    try:
        check_steps(estimator, name)
        _check_fitted(estimator, name, version)
        model = _adapted(estimator, name, version)
        # Steps that do not fit together show only when the columns are followed through them.
        if model.names is not None:
            model.reads(model.names)
    except InputError:
        raise
    except Exception as error:
        raise _damaged(name, version, error) from None
    return model


def _check_fitted(estimator: Any, name: str, version: str | None) -> None:
    if _is_fitted_model(estimator):
        return
    if is_other(version) and hasattr(estimator, "predict") and _was_fitted(estimator):
        raise mismatch(name, version, "its classes cannot be read")
    raise InputError(
        f"The model ({type(estimator).__name__}) is not a fitted classifier or regressor. "
        "Supply one that is, or audit its scores instead",
        Setting("score"),
        ".",
    )


def reopen(content: bytes, name: str) -> ScikitModel:
    """One that was accepted earlier may have a step that a new one may not."""
    estimator, version = load_estimator(content, name)
    return _adapted(estimator, name, version)


def _is_fitted_model(estimator: Any) -> bool:
    if not (isinstance(estimator, BaseEstimator) and hasattr(estimator, "predict")):
        return False
    is_regressor = isinstance(steps_of(estimator)[-1], RegressorMixin)
    return hasattr(estimator, "classes_") or (is_regressor and _was_fitted(estimator))


def _was_fitted(estimator: Any) -> bool:
    return hasattr(steps_of(estimator)[-1], "n_features_in_")


def _adapted(estimator: Any, name: str, version: str | None) -> ScikitModel:
    return SavedElsewhere(estimator, name, version) if is_other(version) else ScikitModel(estimator)


def load_estimator(content: bytes, name: str = "The model") -> tuple[Any, str | None]:
    """The estimator, and the version of scikit-learn that saved it."""
    with zipfile.ZipFile(BytesIO(content)) as archive:
        limits.check_archive(f"Unpacked, {name}", archive)
    version = None
    try:
        contents = Contents(content)
        version = contents.version
        with warnings.catch_warnings(action="ignore"):
            model = _built(contents, content, name, version)
    except InputError:
        raise
    except Exception as error:  # A damaged file can fail in any of the classes that it names.
        raise _damaged(name, version, error) from None
    vet(model, name, version)
    return model, version


def _damaged(name: str, version: str | None, error: Exception) -> InputError:
    if is_other(version):
        return mismatch(name, version, error)
    return InputError(f"{name} is damaged ({type(error).__name__}: {error}). Save it again.")


def _built(contents: Contents, content: bytes, name: str, version: str | None) -> Any:
    if contents.translate():
        content = contents.packed()
    try:
        return skops.io.loads(content, trusted=TRUSTED)
    except UntrustedTypesFoundException:
        contents.leave_out(_unknown(content))
    content = contents.packed()
    if unknown := _unknown(content):
        if is_too_old(version):
            raise mismatch(name, version, f"it holds {listed(unknown)}")
        raise InputError(
            f"{name} holds code that Evenhand does not run: {listed(unknown)}. Build the model "
            "from scikit-learn's usual steps, or audit its scores instead",
            Setting("score"),
            ".",
        )
    return skops.io.loads(content, trusted=TRUSTED)


def _unknown(content: bytes) -> list[str]:
    return sorted(set(skops.io.get_untrusted_types(data=content)) - set(TRUSTED))
