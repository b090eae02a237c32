"""The lever of a text column: adding and removing the skills that its schema lists."""

from typing import Any, cast

import numpy as np
from scipy import sparse

from explainers.arrays import Array, blocks, renumber, snap, stack
from explainers.kinds.counterfactual.levers import GRAIN, TIE, ChoiceLever
from explainers.models.interface import Bag
from explainers.phrases import edit_text
from explainers.scoring.scorers import FeatureScorer, LinearScorer, Parts, Scorer
from explainers.tokens import find_in_each

MOST_SKILLS = 3
EDITS_AT_ONCE, TERMS_AT_ONCE = 5000, 200_000


class SkillLever(ChoiceLever):
    """Offers each row every combination of the few skills that would help it most alone."""

    def __init__(
        self, scorer: Scorer, bag: Bag | None, position: int, texts: Array, rejected: Array
    ) -> None:
        column = scorer.codec.schema.columns[position]
        self.tried = min(MOST_SKILLS, len(column.skills))
        self.size = 2**self.tried - 1
        super().__init__(position, column, self.size * len(texts), rejected)
        self.scorer, self.rejected = scorer, rejected
        self.texts = [text if isinstance(text, str) else "" for text in texts]
        places = {skill.lower(): place for place, skill in enumerate(column.skills)}
        self.mentions = np.zeros((len(texts), len(column.skills)))
        for row, own in enumerate(find_in_each(self.texts, column.skills)):
            for found in own:
                if (place := places.get(found.group().lower())) is not None:
                    self.mentions[row, place] += 1
        self.bag = bag if bag and bag.single_words else None
        self.at_once = EDITS_AT_ONCE
        if self.bag:
            self.counts = self.bag.count(self.texts)
            self.skill_counts = self.bag.count(column.skills)
        if self.bag and not isinstance(scorer, LinearScorer):
            self.at_once = min(EDITS_AT_ONCE, TERMS_AT_ONCE * len(texts) // max(self.counts.nnz, 1))

    def shortlist(self, parts: Parts, levels: Array) -> Any:
        """Choose the skills for the rows in `parts` and `levels`. Returns the menu's part."""
        permitted = np.where(self.mentions > 0, self.may_fall[:, None], self.may_rise[:, None])
        rows, skills = np.nonzero(permitted)
        outputs = np.empty(len(rows))
        for block in blocks(len(rows), self.at_once):
            part = self._part(rows[block], np.eye(permitted.shape[1], dtype=bool)[skills[block]])
            outputs[block] = self.scorer.replace(parts, levels, rows[block], self.position, part)
        worth = np.full(permitted.shape, -np.inf)
        worth[rows, skills] = np.where(self.rejected[rows], outputs, -outputs).round(10)
        best = np.argsort(-worth, axis=1, kind="stable")[:, : self.tried]

        count = len(best)
        subsets = (np.arange(1, self.size + 1)[:, None] >> np.arange(self.tried) & 1).astype(bool)
        toggles = np.zeros((count, self.size, permitted.shape[1]), dtype=bool)
        np.put_along_axis(toggles, best[:, None], subsets[None], axis=2)
        costs = subsets.sum(axis=1) * (snap(np.array(self.column.cost), GRAIN) + TIE)
        self.costs = np.where((toggles & ~permitted[:, None]).any(axis=2), np.inf, costs)
        self.levels = np.arange(self.entries).reshape(count, self.size)
        self.toggles = toggles.reshape(self.entries, -1)
        owners = np.arange(self.entries) // self.size
        pieces = blocks(self.entries, self.at_once)
        return stack([self._part(owners[block], self.toggles[block]) for block in pieces])

    def _part(self, rows: Array, toggles: Array) -> Any:
        if not self.bag:
            texts = [
                self._edited(row, toggle)[0] for row, toggle in zip(rows, toggles, strict=True)
            ]
            return self.scorer.column_part(self.position, np.array(texts, dtype=object))
        mentions = self.mentions[rows]
        change = sparse.csr_array(toggles * np.where(mentions > 0, -mentions, 1))
        if isinstance(self.scorer, LinearScorer):
            weights = self.scorer.weights[self.position]
            return self._linear_part(self.bag, weights, rows, change @ self.skill_counts)
        features = self.bag.weigh(self.counts[rows] + change @ self.skill_counts)
        return cast(FeatureScorer, self.scorer).part(self.position, features)

    def _linear_part(self, bag: Bag, weights: Array, rows: Array, change: Any) -> Array:
        """Each text's other terms, which are nearly all, are summed once for all its edits."""
        own, which = renumber(rows, len(self.texts))
        counts = self.counts[own]
        touched = counts.multiply(self.skill_counts.sum(axis=0) > 0).tocsr()
        touched.eliminate_zeros()
        rest, edited = bag.unscaled(counts - touched), bag.unscaled(touched[which] + change)
        features = stack([rest, edited])
        owners = np.repeat(np.arange(features.shape[0]), np.diff(features.indptr))

        def totals(amounts: Array) -> Array:
            sums = np.bincount(owners, amounts, features.shape[0])
            return sums[which] + sums[len(own) :]

        lengths = bag.lengths(features.data, totals)
        part = totals(features.data * weights.take(features.indices))
        return part if lengths is None else part / lengths

    def edited(self, level: int) -> tuple[str, dict[str, list[str]]]:
        """The text at one of the menu's levels, and what was added and removed."""
        return self._edited(level // self.size, self.toggles[level])

    def _edited(self, row: int, toggle: Array) -> tuple[str, dict[str, list[str]]]:
        skills, had = self.column.skills, self.mentions[row] > 0
        add = [skills[place] for place in np.flatnonzero(toggle & ~had)]
        remove = [skills[place] for place in np.flatnonzero(toggle & had)]
        return edit_text(self.texts[row], skills, add, remove), {"add": add, "remove": remove}
