"""Scoring a vote, a stack or a calibrated model, each member in its own fastest way."""

from collections.abc import Iterator, Sequence

from explainers.arrays import Abreast, Array
from explainers.codec import Codec
from explainers.models.bound import BoundModel
from explainers.models.interface import Committee, Member
from explainers.scoring.scorers import Parts, Scorer


class Seat:
    """A member with its scorer. It adds `weight` times the `bend` of that scorer's output."""

    def __init__(self, member: Member, scorer: Scorer) -> None:
        self.scorer, self.weight, self._curve = scorer, member.weight, member.curve
        self.is_straight = member.curve is None and scorer.scale in ("probability", "score")

    def bend(self, outputs: Array) -> Array:
        scores = self.scorer.to_score(outputs)
        return self._curve(scores) if self._curve else scores


class CommitteeScorer(Scorer):
    """A part holds every member's part."""

    _skips_repeats = True

    def __init__(
        self, model: BoundModel, codec: Codec, committee: Committee, scorers: Sequence[Scorer]
    ) -> None:
        super().__init__(model, codec, committee.scale)
        self.offset = committee.offset
        self.seats = [Seat(*pair) for pair in zip(committee.members, scorers, strict=True)]

    def parts(self, values: Sequence[Array]) -> Parts:
        by_member = [seat.scorer.parts(values) for seat in self.seats]
        return [Abreast(tables) for tables in zip(*by_member, strict=True)]

    def _evaluate_each(self, parts: Parts, levels: Array) -> Array:
        outputs = [scorer.evaluate(own, levels) for scorer, own in self._split(parts)]
        return self._total(outputs)

    def vary(self, parts: Parts, levels: Array, rows: Array, column: int, new: Array) -> Array:
        return self._total(
            [scorer.vary(own, levels, rows, column, new) for scorer, own in self._split(parts)]
        )

    def _split(self, parts: Parts) -> Iterator[tuple[Scorer, Parts]]:
        for place, seat in enumerate(self.seats):
            yield seat.scorer, [part.tables[place] for part in parts]

    def _total(self, outputs: Sequence[Array]) -> Array:
        pairs = zip(self.seats, outputs, strict=True)
        first, *others = (seat.weight * seat.bend(own) for seat, own in pairs)
        return sum(others, first + self.offset)
