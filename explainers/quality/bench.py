"""The model under test, and the reference candidates that all its measurements share."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cached_property
from zlib import crc32

import numpy as np
import pandas as pd

from explainers.arrays import Array, blocks
from explainers.distance import Distance
from explainers.explainer import Explainer
from explainers.quality import methods
from explainers.quality.similarity import Similarity

POOL_OF_A_DECISION = 200
SIMILAR_PAIRS = 0.1
SUBSETS = 16
MOST_TOP_COLUMNS = 3
BLENDED_CELLS = 1_000_000


@dataclass(eq=False)
class Bench:
    """An explainer, and what is known of its case. Arrays and `groups` follow the data by position.

    `method` gives the explanations to score. `groups` has a column for each protected attribute,
    and `proxies` names the columns that give one away. A model is `retrainable` if fitting a copy
    of it to this data is how it was made. `probabilities` spares scoring the data again.
    """

    explainer: Explainer
    method: methods.Method = methods.explain
    similarity: Similarity = field(default_factory=Similarity)
    groups: pd.DataFrame = field(default_factory=pd.DataFrame)
    proxies: Collection[str] = ()
    job_relevant: Collection[str] = ()
    retrainable: bool = False
    probabilities: Array | None = None

    def __post_init__(self) -> None:
        self.similarity.check(self.explainer.columns)
        self.codes, self.scorer = self.explainer.codes, self.explainer.scorer
        self.columns = self.explainer.codec.schema.columns
        self.size, self.width = self.codes.shape
        self.top = int(np.clip(self.width // 2, 1, MOST_TOP_COLUMNS))
        self._variants: dict[str, Explainer] = {"original": self.explainer}

    def variant(self, make: Callable[..., Explainer], *arguments: int) -> Explainer:
        """An altered explainer, made once for all the metrics that want it."""
        if (name := f"{make.__name__}{arguments}") not in self._variants:
            self._variants[name] = make(self, *arguments)
        return self._variants[name]

    def name_of(self, variant: Explainer) -> str:
        return next(name for name, known in self._variants.items() if known is variant)

    def random(self, purpose: str, *more: int) -> np.random.Generator:
        """A stream of its own for each purpose, so that adding a metric moves no other."""
        return np.random.default_rng([self.explainer.seed, crc32(purpose.encode()), *more])

    @cached_property
    def scores(self) -> Array:
        given = self.probabilities
        return self.explainer.score(self.codes) if given is None else np.asarray(given)

    @cached_property
    def selected(self) -> Array:
        return self.scores >= self.explainer.threshold

    @cached_property
    def cut(self) -> float:
        """The threshold on the scorer's scale, less what rounding may take from a tie."""
        return float(self.scorer.to_output(np.array(self.explainer.threshold))) - 1e-10

    @cached_property
    def base(self) -> float:
        return float(self.scorer.output(self.explainer.background).mean())

    def decide(self, rows: Array) -> Array:
        outputs = self.scorer.output(rows.reshape(-1, self.width))
        return outputs.reshape(rows.shape[:-1]) >= self.cut

    def sample(self, size: int) -> Array:
        """Random positions; a smaller sample is the start of a larger one."""
        return self._shuffled[:size]

    @cached_property
    def _shuffled(self) -> Array:
        return self.random("sample").permutation(self.size)

    @cached_property
    def pool(self) -> Array:
        """Candidates of both decisions, from whom neighbours and example explanations come."""
        rows = self.random("pool").permutation(self.size)
        sides = rows[self.selected[rows]], rows[~self.selected[rows]]
        return np.concatenate([side[:POOL_OF_A_DECISION] for side in sides])

    @cached_property
    def distance(self) -> Distance:
        return self.explainer.distance(self.similarity.weights)

    @cached_property
    def column_distances(self) -> list[Distance]:
        """For each column, a distance that looks at it alone."""
        names = self.explainer.columns
        return [
            self.explainer.distance({other: other == name for other in names}) for name in names
        ]

    @cached_property
    def within_pool(self) -> Array:
        return self.distance.between(self.codes[self.pool], self.codes[self.pool])

    @cached_property
    def radius(self) -> float:
        if self.similarity.radius is not None:
            return self.similarity.radius
        pairs = self.within_pool[np.triu_indices(len(self.pool), 1)]
        return round(float(np.quantile(pairs, SIMILAR_PAIRS)), 3) if len(pairs) else 0.0

    def is_similar(self, distances: Array) -> Array:
        return distances <= self.radius + 1e-6

    @cached_property
    def subsets(self) -> Array:
        """Random sets of columns to remove."""
        return self.random("subsets").random((SUBSETS, self.width)) < 0.5

    def blend(self, rows: Array, removed: Array, donors: Array, picks: Array) -> Array:
        """The output for each row, set of `removed` columns, and donor that fills them in.

        `removed` is (sets, columns) or (rows, sets, columns). `picks` is (rows, some donors).
        """
        parts, levels = self.scorer.tabulate(np.concatenate([donors, rows]))
        removed = np.broadcast_to(removed, (len(rows), *removed.shape[-2:]))
        outputs = np.empty((*removed.shape[:2], picks.shape[1]))
        own = levels[len(donors) :]
        for block in blocks(len(rows), BLENDED_CELLS // (outputs[0].size * self.width)):
            mixed = np.where(
                removed[block, :, None], levels[picks[block]][:, None], own[block, None, None]
            )
            scored = self.scorer.evaluate(parts, mixed.reshape(-1, self.width))
            outputs[block] = scored.reshape(mixed.shape[:-1])
        return outputs

    def named(self, names: Collection[str]) -> Array:
        """A mask of the model's columns."""
        return np.array([column.name in names for column in self.columns])
