"""How much work a scorer has with a row. These are counts, so that every machine decides alike."""

import math
from typing import Literal, TypeAlias

from explainers.codec import Labels
from explainers.scoring.boxes import BoxScorer
from explainers.scoring.choice import MOST_MASKED_LEAVES
from explainers.scoring.committee import CommitteeScorer
from explainers.scoring.masks import ForestScorer, MaskScorer
from explainers.scoring.network import NetworkScorer
from explainers.scoring.scorers import LinearScorer, Scorer

# A thousand rows are explained in a second or two, in several, or in many.
Pace: TypeAlias = Literal["brisk", "quick", "slow"]

LEAVES_OF_A_SMALL_TREE, LEAVES_OF_A_LARGE_TREE = 32, 200
# Explaining with boxes is so many times as quick as with masks.
BOXES_GAIN = 3
# In small trees: what a row takes however simple the model is, and the most for each pace.
LEAST_EFFORT, BRISK, QUICK = 10, 5000, 20_000
# Advice tries each of them.
MOST_BRISK_CATEGORIES = 500
# A network is sampled, so each of its weights after the first layer counts for many small trees.
TREES_A_WEIGHT = 10
# Between these numbers of columns, the search for advice grows with their square.
FEW_COLUMNS, MANY_COLUMNS = 10, 50
ROWS_AT_ONCE, ROWS_FOR_BOXES = 1000, 3000


def effort_of(scorer: Scorer) -> float:
    """What scoring a row with trees or weights takes, in small trees."""
    if not isinstance(scorer, ForestScorer):
        return LEAST_EFFORT
    forest = scorer.forest
    return max(len(forest.roots), len(forest.leaves) / LEAVES_OF_A_SMALL_TREE, LEAST_EFFORT)


def pace_of(scorer: Scorer) -> Pace:
    codec = scorer.codec
    columns = min(max(len(codec.names), FEW_COLUMNS), MANY_COLUMNS)
    effort = _explaining(scorer) * (columns / FEW_COLUMNS) ** 2
    categories = sum(len(field.known) for field in codec.fields if isinstance(field, Labels))
    if effort <= BRISK and "text" not in codec.kinds and categories <= MOST_BRISK_CATEGORIES:
        return "brisk"
    return "quick" if effort <= QUICK else "slow"


def rows_at_once(scorer: Scorer) -> int:
    """Boxes take little memory for a row, and long for a call: they go through every leaf."""
    return ROWS_FOR_BOXES if _has_boxes(scorer) and pace_of(scorer) == "brisk" else ROWS_AT_ONCE


def is_light(scorer: Scorer) -> bool:
    """Whether it can afford thousands of edits for each row."""
    if isinstance(scorer, BoxScorer):
        most = max(MOST_MASKED_LEAVES, LEAVES_OF_A_LARGE_TREE * len(scorer.forest.roots))
        return len(scorer.forest.leaves) <= most
    return isinstance(scorer, LinearScorer | MaskScorer)


def _has_boxes(scorer: Scorer) -> bool:
    """Whether its relevance, too, comes from boxes."""
    if isinstance(scorer, CommitteeScorer):
        return any(_has_boxes(seat.scorer) for seat in scorer.seats)
    return isinstance(scorer, BoxScorer) and not scorer.walked


def _explaining(scorer: Scorer) -> float:
    if isinstance(scorer, CommitteeScorer):
        return sum(_explaining(seat.scorer) for seat in scorer.seats)
    if isinstance(scorer, NetworkScorer):
        return TREES_A_WEIGHT * sum(layer.size for layer in scorer.network.weights[1:])
    if isinstance(scorer, BoxScorer):
        return effort_of(scorer) / BOXES_GAIN
    return effort_of(scorer) if isinstance(scorer, MaskScorer | LinearScorer) else math.inf
