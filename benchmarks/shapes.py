"""Times whole audits of the shapes that clients bring, each beside a plain one of as many rows.

    uv run python -m benchmarks.shapes                       every shape, at its own size
    uv run python -m benchmarks.shapes mlp calibrated:1000   some of them, at any size
    uv run python -m benchmarks.shapes --write DIR stacking  only write the files, to profile with

A plain audit trains boosting on the bundled case's columns. Supplied models are pipelines with the
library's default sizes, fitted to 5,000 earlier applicants however many are audited. Each figure is
the median of the `--repeats`.
"""

import argparse
import string
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
import skops.io
from sklearn.base import BaseEstimator
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import (
    BaggingClassifier,
    GradientBoostingClassifier,
    RandomForestClassifier,
    StackingClassifier,
    VotingClassifier,
)
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

from audit.bundled import job
from audit.bundled.applicants import generate
from benchmarks.whole_audit import COMMON, audit, installation

TRAINING_ROWS = 5000


def table(size: int, seed: int = 7) -> pd.DataFrame:
    return generate(size, seed).drop(columns=["cv", job.TRUTH])


def wide(size: int, seed: int = 7, columns: int = 150) -> pd.DataFrame:
    """Further scores, ratings and categories, most of which say a little about the decision."""
    frame, random = table(size, seed), np.random.default_rng(seed)
    selected = (frame[job.DECISION] == "yes").to_numpy()
    further = {}
    for number in range(columns - len(frame.columns.drop([job.ID, job.DECISION]))):
        trait = random.normal(size=size) + random.exponential(0.15) * selected
        if number % 3 == 0:
            further[f"measure_{number}"] = np.round(50 + 10 * trait, 1)
        elif number % 3 == 1:
            further[f"item_{number}"] = np.clip(np.round(3 + trait), 1, 5).astype(int)
        else:
            further[f"kind_{number}"] = np.take(list("ABCD"), np.digitize(trait, [-0.7, 0, 0.7]))
    return pd.concat([frame, pd.DataFrame(further)], axis=1)


def with_schools(size: int, seed: int = 7) -> pd.DataFrame:
    """One of 1,000 schools, some of which go with being selected."""
    frame, random = table(size, seed), np.random.default_rng(seed)
    standing = random.normal(size=size) + 0.5 * (frame[job.DECISION] == "yes")
    return frame.assign(school=pd.qcut(standing, 1000, labels=False).map("School {}".format))


def lengthened(cvs: Iterable[str]) -> list[str]:
    """CVs of 700 words, filled up from 8,000 invented words, as unevenly used as real ones."""
    random = np.random.default_rng(7)
    letters = np.array(list(string.ascii_lowercase))
    words = np.array(["".join(random.choice(letters, random.integers(3, 10))) for _ in range(8000)])
    shares = 1 / np.arange(1, len(words) + 1)
    shares /= shares.sum()
    return [f"{cv} {' '.join(random.choice(words, 700 - len(cv.split()), p=shares))}" for cv in cvs]


def long_cvs(size: int) -> pd.DataFrame:
    frame = generate(size, seed=7).drop(columns=job.TRUTH)
    return frame.assign(cv=lengthened(frame["cv"]))


def forest(trees: int = 100) -> RandomForestClassifier:
    return RandomForestClassifier(trees, random_state=0)


def members() -> list[tuple[str, BaseEstimator]]:
    return [
        ("forest", forest()),
        ("boosting", GradientBoostingClassifier(random_state=0)),
        ("logistic", LogisticRegression()),
    ]


def fitted(model: BaseEstimator, earlier: pd.DataFrame) -> Pipeline:
    columns = earlier.drop(columns=[job.ID, job.DECISION])
    numbers = list(columns.select_dtypes("number"))
    encoder = make_column_transformer(
        (StandardScaler(), numbers),
        (OneHotEncoder(handle_unknown="ignore"), list(columns.columns.drop(numbers))),
    )
    return make_pipeline(encoder, model).fit(columns, earlier[job.DECISION])


@dataclass(frozen=True)
class Shape:
    target: str
    rows: int = 5000
    applicants: Callable[..., pd.DataFrame] = table
    model: Callable[[], BaseEstimator] | None = None
    options: str = ""

    def write(self, folder: Path, rows: int) -> str:
        """Writes the audit's files, and returns its options."""
        self.applicants(rows).to_csv(folder / "applicants.csv", index=False)
        if self.model is None:
            return self.options
        earlier = self.applicants(TRAINING_ROWS, seed=8)
        skops.io.dump(fitted(self.model(), earlier), folder / "model.skops")
        return "--model model.skops"


SHAPES = {
    "plain": Shape("", options="--train boosting"),
    "calibrated": Shape("3x", model=lambda: CalibratedClassifierCV(forest())),
    "voting": Shape("3x", model=lambda: VotingClassifier(members(), voting="soft")),
    "bagging": Shape("3x", model=lambda: BaggingClassifier(random_state=0)),
    "stacking": Shape("3x", model=lambda: StackingClassifier(members())),
    "forest": Shape("3x, 1 GB", model=lambda: forest(500)),
    "mlp": Shape("2x", model=lambda: MLPClassifier(random_state=0)),
    "wide": Shape("3x", applicants=wide, options="--train boosting"),
    "wide-forest": Shape("", applicants=partial(wide, columns=40), model=forest),
    "schools": Shape("", applicants=with_schools, model=forest),
    "neighbours": Shape("", model=KNeighborsClassifier),
    "svm": Shape("", model=lambda: CalibratedClassifierCV(SVC(), ensemble=False)),
    "long-cv": Shape(
        "80 s, 1.2 GB, 5 kB a row", 20000, long_cvs, options="--text cv --train logistic"
    ),
    "small": Shape("2 s", rows=40),
    "small-model": Shape("3 s", rows=40, model=LogisticRegression),
}


def chosen(wanted: str) -> tuple[str, int]:
    name, _, rows = wanted.partition(":")
    if name not in SHAPES:
        raise argparse.ArgumentTypeError(f"the shapes are {', '.join(SHAPES)}")
    return name, int(rows or SHAPES[name].rows)


def written(folder: Path, name: str, rows: int) -> tuple[Path, str]:
    """A folder with the shape's files, and the audit's options."""
    own = folder / name
    own.mkdir(parents=True, exist_ok=True)
    return own, SHAPES[name].write(own, rows)


def compare(shapes: list[tuple[str, int]], repeats: int) -> None:
    """The two take turns, since a shared machine's speed drifts."""
    with installation() as folder:
        for name, rows in shapes:
            plain, shaped = written(folder, "plain", rows), written(folder, name, rows)
            pairs = [(audit(*plain), audit(*shaped)) for _ in range(repeats)]
            ratios = [own.cpu / base.cpu for base, own in pairs]
            cost = sorted((own for _, own in pairs), key=lambda own: own.cpu)[repeats // 2]
            print(
                f"{name:11} {rows:>7,} rows {median(ratios):5.2f}x plain",
                f"({min(ratios):.1f} to {max(ratios):.1f}) {cost}",
                f"{cost.stored / rows / 1e3:5.1f} kB a row",
                f"(target: {SHAPES[name].target})" if SHAPES[name].target else "",
                flush=True,
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", type=chosen, metavar="SHAPE[:ROWS]")
    parser.add_argument("--write", type=Path, metavar="DIR")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    shapes = arguments.shapes or [chosen(name) for name in SHAPES]
    if not arguments.write:
        compare(shapes, arguments.repeats)
        return
    for name, rows in shapes:
        folder, options = written(arguments.write, name, rows)
        print(f"cd {folder} && evenhand audit applicants.csv --out out {COMMON} {options}")


if __name__ == "__main__":
    main()
