"""The model under test, and the reference candidates that all its measurements share."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cached_property
from zlib import crc32

import numpy as np
import pandas as pd

from explainers.arrays import Array
from explainers.distance import Distance
from explainers.explainer import Explainer
from explainers.quality.similarity import Similarity

POOL_OF_A_DECISION = 200
SIMILAR_PAIRS = 0.1
SUBSETS = 16
MOST_TOP_COLUMNS = 3
# What rounding may take from a tie: of outputs, and of distances, which are less precise.
OUTPUT_SLACK, DISTANCE_SLACK = 1e-10, 1e-6
# Stands for a position where there is no candidate.
NOBODY = -1

# Gives the explanations of one kind for some positions, as `methods` describes them.
Method = Callable[[Explainer, str, Array], Array]


@dataclass(eq=False)
class Bench:
    """An explainer, and what is known of its case. Arrays and `groups` follow the data by position.

    `method` gives the explanations to score, if they are not the explainer's own. `groups` has a
    column for each protected attribute, and `proxies` names the columns that give one away. A model
    is `retrainable` if fitting a copy of it to this data is how it was made. With `among`, only the
    candidates at those positions are drawn.
    """

    explainer: Explainer
    method: Method | None = None
    similarity: Similarity = field(default_factory=Similarity)
    groups: pd.DataFrame = field(default_factory=pd.DataFrame)
    proxies: Collection[str] = ()
    job_relevant: Collection[str] = ()
    retrainable: bool = False
    among: Array | None = None

    def __post_init__(self) -> None:
        self.similarity.check(self.explainer.columns)
        self.codes, self.scorer = self.explainer.codes, self.explainer.scorer
        self.columns = self.explainer.codec.schema.columns
        self.size, self.width = self.codes.shape
        self.top = int(np.clip(self.width // 2, 1, MOST_TOP_COLUMNS))
        self._variants: dict[str, Explainer] = {}

    def variant(self, make: Callable[..., Explainer], *arguments: int) -> Explainer:
        """An altered explainer. Only the latest is kept, since each is as large as the model."""
        if (name := f"{make.__name__}{arguments}") not in self._variants:
            self._variants.clear()
            self._variants[name] = make(self, *arguments)
        return self._variants[name]

    def name_of(self, variant: Explainer) -> str:
        known = {"original": self.explainer} | self._variants
        return next(name for name, explainer in known.items() if explainer is variant)

    def random(self, purpose: str, *more: int) -> np.random.Generator:
        """A stream of its own for each purpose, so that adding a metric moves no other."""
        return np.random.default_rng([self.explainer.seed, crc32(purpose.encode()), *more])

    @cached_property
    def scores(self) -> Array:
        return self.explainer.scores_at(np.arange(self.size))

    @cached_property
    def selected(self) -> Array:
        return self.scores >= self.explainer.threshold

    @cached_property
    def cut(self) -> float:
        """The threshold on the scorer's scale, less what rounding may take from a tie."""
        return float(self.scorer.to_output(np.array(self.explainer.threshold))) - OUTPUT_SLACK

    @cached_property
    def base(self) -> float:
        return float(self.scorer.output(self.explainer.background).mean())

    def decide(self, rows: Array) -> Array:
        return self.scorer.output(rows) >= self.cut

    def sample(self, size: int) -> Array:
        """Random positions; a smaller sample is the start of a larger one."""
        return self._shuffled[:size]

    @cached_property
    def _shuffled(self) -> Array:
        return self.random("sample").permutation(self.positions)

    @cached_property
    def positions(self) -> Array:
        return np.arange(self.size) if self.among is None else self.among

    def evenly(self, size: int, purpose: str) -> Array:
        """Up to `size` random selected candidates, then as many rejected ones."""
        random = self.random(purpose)
        selected = self.selected[self.positions]
        sides = self.positions[selected], self.positions[~selected]
        return np.concatenate([random.choice(s, min(size, len(s)), replace=False) for s in sides])

    @cached_property
    def pool(self) -> Array:
        """The candidates from whom neighbours and example explanations come."""
        return self.evenly(POOL_OF_A_DECISION, "pool")

    @cached_property
    def distance(self) -> Distance:
        return self.explainer.distance(self.similarity.weights)

    @cached_property
    def radius(self) -> float:
        if self.similarity.radius is not None:
            return self.similarity.radius
        rows = self.codes[self.pool]
        pairs = self.distance.between(rows, rows)[np.triu_indices(len(rows), 1)]
        return round(float(np.quantile(pairs, SIMILAR_PAIRS)), 3) if len(pairs) else 0.0

    def is_similar(self, distances: Array) -> Array:
        return distances <= self.radius + DISTANCE_SLACK

    @cached_property
    def subsets(self) -> Array:
        """Random sets of columns to remove."""
        return self.random("subsets").random((SUBSETS, self.width)) < 0.5

    def named(self, names: Collection[str]) -> Array:
        """A mask of the model's columns."""
        return np.array([column.name in names for column in self.columns])
