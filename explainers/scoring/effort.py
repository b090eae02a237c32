"""How much work a scorer has with a row. These are counts, so that every machine decides alike."""

import math

from explainers.scoring.boxes import BoxScorer
from explainers.scoring.choice import MOST_MASKED_LEAVES
from explainers.scoring.committee import CommitteeScorer
from explainers.scoring.masks import ForestScorer, MaskScorer
from explainers.scoring.network import NetworkScorer
from explainers.scoring.scorers import LinearScorer, Scorer

LEAVES_OF_A_SMALL_TREE, LEAVES_OF_A_LARGE_TREE = 32, 200
# Explaining with boxes is so many times as quick as with masks.
BOXES_GAIN = 3
# In small trees: what a row takes however simple the model is, and the most that is still quick.
LEAST_EFFORT, QUICK = 10, 20_000
# A network is sampled, so each of its weights after the first layer counts for many small trees.
TREES_A_WEIGHT = 10
# Between these numbers of columns, the search for advice grows with their square.
FEW_COLUMNS, MANY_COLUMNS = 10, 50


def effort_of(scorer: Scorer) -> float:
    """What scoring a row with trees or weights takes, in small trees."""
    if not isinstance(scorer, ForestScorer):
        return LEAST_EFFORT
    forest = scorer.forest
    return max(len(forest.roots), len(forest.leaves) / LEAVES_OF_A_SMALL_TREE, LEAST_EFFORT)


def is_quick(scorer: Scorer) -> bool:
    """Whether a thousand rows are explained in seconds."""
    columns = min(max(len(scorer.codec.names), FEW_COLUMNS), MANY_COLUMNS)
    return _explaining(scorer) * (columns / FEW_COLUMNS) ** 2 <= QUICK


def is_light(scorer: Scorer) -> bool:
    """Whether it can afford thousands of edits for each row."""
    if isinstance(scorer, BoxScorer):
        most = max(MOST_MASKED_LEAVES, LEAVES_OF_A_LARGE_TREE * len(scorer.forest.roots))
        return len(scorer.forest.leaves) <= most
    return isinstance(scorer, LinearScorer | MaskScorer)


def _explaining(scorer: Scorer) -> float:
    if isinstance(scorer, CommitteeScorer):
        return sum(_explaining(seat.scorer) for seat in scorer.seats)
    if isinstance(scorer, NetworkScorer):
        return TREES_A_WEIGHT * sum(layer.size for layer in scorer.network.weights[1:])
    if isinstance(scorer, BoxScorer):
        return effort_of(scorer) / BOXES_GAIN
    return effort_of(scorer) if isinstance(scorer, MaskScorer | LinearScorer) else math.inf
