"""Tells a column that was filled in after the decision from a criterion that led to it.

The figures alone often cannot: a licence that only the selected hold looks just like an offer. So
the header counts too, and what stays in doubt is put to the auditor, with the evidence.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from audit.fairness.auc import auc, standard_errors_above_chance
from audit.intake.columns import Typed
from audit.intake.ties import levels_of, rates_elsewhere, separation, settling_sets
from audit.tables.messages import listed, quoted
from audit.tables.spelling import header_words, meaning

_AFTERMATH = re.compile(
    r"\b(outcome|decision|disposition|offer(ed)?|hired?|reject\w*|regret\w*|declined?|withdr\w+"
    r"|onboard\w*|payroll|probation\w*)\b"
)
_PROGRESS = re.compile(r"\b(status|stage|reason|feedback|joined|signed|(days|time) in)\b")
# These head what a candidate asks for, or how a test went, as often as what came afterwards.
_TERMS = re.compile(r"\b(step|start(ed|ing)?|contract|salary|pay|duration|(days|time) to)\b")
# These make a header the candidate's own, whatever else it says.
_OWN = re.compile(
    r"\b(previous\w*|prior|former|expected|expectations?|desired|earliest|availab\w+|competing"
    r"|making|leaving|career|ask(ed|ing)?|requested|preferred|can|able|willing)\b"
    r"|\b(current|last) (salary|pay)\b"
    r"|\b(marital|family|employment|work|visa|immigration|residen\w+|citizenship|veteran|student"
    r"|disability|degree|education|graduat\w+|licen\w+|certific\w+|clearance) status\b"
)
_CREDENTIAL = re.compile(
    r"\b(licen[cs]\w+|certifi\w+|charter\w*|accredit\w+|regist(ered|ration)|clearance|permit|visa"
    r"|right to work|authori[sz]\w+|eligib\w+|degree|diploma|education|qualifications?|gpa"
    r"|experience|skills?|languages?|publications|referr\w+|cv|resume)\b"
    r"|\binternal( candidate| applicant)?$"
)
_PLACEHOLDER = re.compile(
    r"none|nil|unknown|tb[acd]|un(assigned|specified|placed)"
    r"|not (specified|applicable|assigned|available|set|placed|given|known|yet.*)"
)
_TEST = re.compile(r"\b(test|exam|assessment|aptitude)\b")

_SAMPLE, _SAMPLE_OF_EACH = 20_000, 100
_FEWEST_OF_AN_OUTCOME = 10
_FEW_VALUES = 12
# AUCs: all but deciding as a number and as a category, close, and worth a mention.
_DECIDING_NUMBER, _DECIDING, _CLOSE, _LOOSE = 0.99, 0.94, 0.8, 0.55
_BEYOND_CHANCE = 4
# A pass mark leaves the outcomes' means some three standard deviations apart.
_TWO_POPULATIONS = 4.5
# Cohen's kappa from which a column is a second record of the decision.
_SAME_VERDICTS = 0.7
# Some offers are declined, so a few of the other outcome may have a late entry too.
_STRAYS, _FEW_STRAYS = 0.08, 0.01
# The share of one outcome that a late entry must mark. With strays it takes nearly all; a number
# takes more than a word, and a telling header far less than a plain one.
_LATE, _LATE_WITH_STRAYS, _LATE_NUMBER = 0.25, 0.85, 0.5
_UNDER_A_TELLING_HEADER, _UNDER_A_PLAIN_HEADER = 0.1, 0.6
_MOST_CHANCE = 1e-4
# A copy slips in this share of the rarer outcome, or else a little, and about evenly, in both.
_SLIPS_OF_A_COPY, _SLIPS_BOTH_WAYS, _UNEVENNESS = 0.05, 0.08, 5


@dataclass(frozen=True)
class Tie:
    """`evidence` goes on from the column's name, as in: is filled in for 97% of the selected."""

    kind: Literal["leak", "decisive", "timing"]
    evidence: str


def ties_to_outcome(
    columns: dict[str, Typed], selected: np.ndarray, decisions: pd.Series | None, order: np.ndarray
) -> dict[str, Tie]:
    """`decisions` are the recorded ones, as written."""
    rows = order[_sample(selected[order])]
    selected, verdicts = (
        selected[rows],
        None if decisions is None else _meanings(decisions.take(rows)),
    )
    # Any requirement may be written in the decision's own two words, such as pass and fail.
    if verdicts is not None and verdicts.nunique() <= 2:
        verdicts = None
    if min(selected.sum(), (~selected).sum()) < _FEWEST_OF_AN_OUTCOME:
        return {}
    suspects = {
        name: _Suspect(name, Typed(column.kind, column.values.take(rows)), selected, verdicts)
        for name, column in columns.items()
    }
    ties = {name: tie for name, suspect in suspects.items() if (tie := suspect.tie())}
    levels = {name: suspect.levels for name, suspect in suspects.items()}
    for names in settling_sets(levels, selected):
        for name in names:
            others = listed(other for other in names if other != name)
            ties.setdefault(name, Tie("decisive", f"settles the outcome together with {others}"))
    return ties


def _sample(selected: np.ndarray) -> np.ndarray:
    """Random rows, with enough of each outcome however rare it is."""
    rows = np.random.default_rng(0).permutation(len(selected))
    taken = np.arange(len(rows)) < _SAMPLE
    for outcome in (True, False):
        taken[np.flatnonzero(selected[rows] == outcome)[:_SAMPLE_OF_EACH]] = True
    return rows[taken]


@dataclass(frozen=True)
class _Suspect:
    name: str
    column: Typed
    selected: np.ndarray
    verdicts: pd.Series | None

    def tie(self) -> Tie | None:
        restated = self._late_entries() or self._same_verdicts() or self._copy() or self._split()
        close = restated or self._one_sided() or self._deciding()
        follows = f"follows the outcome (AUC {self.separation:.2f})"
        is_result, is_step = self._named(_AFTERMATH), self._is_step
        if restated and (is_result or is_step or not self._is_criterion):
            return Tie("leak", restated)
        if is_result and (close or self._follows):
            return Tie("leak", f"{close or follows}, and is named like a result")
        closely = self._named(_PROGRESS) and self._follows and self.separation >= _CLOSE
        if is_step and (close or closely):
            return Tie("leak", f"{close or follows}, and is named like a step in hiring")
        if close:
            return Tie("decisive", close)
        if is_step and self._follows:
            return Tie("timing", f"{follows}, and is named like a step in hiring")
        return None

    @cached_property
    def levels(self) -> np.ndarray:
        return levels_of(self.column, self.selected)

    @cached_property
    def separation(self) -> float:
        return separation(self.levels, self.selected)

    @property
    def _is_step(self) -> bool:
        return self._named(_PROGRESS) or self._named(_TERMS)

    @property
    def _is_criterion(self) -> bool:
        """A credential, or a test that the rejected sat too."""
        header = header_words(self.name)
        was_sat = _TEST.search(header) and self._filled[~self.selected].mean() >= 0.5
        return bool(_CREDENTIAL.search(header) or was_sat)

    @property
    def _follows(self) -> bool:
        sizes = int(self.selected.sum()), int((~self.selected).sum())
        beyond_chance = standard_errors_above_chance(self.separation, *sizes) >= _BEYOND_CHANCE
        return beyond_chance and self.separation >= _LOOSE

    @cached_property
    def _counts(self) -> pd.Series:
        return self.column.values[self._filled].value_counts()

    @cached_property
    def _filled(self) -> np.ndarray:
        values = self.column.values
        return (values != "" if self.column.kind == "text" else values.notna()).to_numpy(bool)

    def _named(self, words: re.Pattern[str]) -> bool:
        """By its header, or by values such as "offer" and "rejected"."""
        header = header_words(self.name)
        values = map(str, self._counts.index) if len(self._counts) <= _FEW_VALUES else ()
        by_values = sum(bool(words.search(header_words(value))) for value in values) >= 2
        return bool(words.search(header) or by_values) and not _OWN.search(header)

    @cached_property
    def _entries(self) -> list[tuple[np.ndarray, str]]:
        """The rows that are filled, and those without a commonest value such as 0, in words."""
        entries = [(self._filled, self._shares("is filled in", self._filled))]
        if len(self._counts) > 1:
            usual = self._counts.index[0]
            is_usual = self.column.values.eq(usual).to_numpy(bool)
            shown = f"{usual:g}" if isinstance(usual, float) else quoted(usual)
            entries.append((self._filled & ~is_usual, self._shares(f"is {shown}", is_usual)))
        return entries

    def _shares(self, wording: str, rows: np.ndarray) -> str:
        selected, others = rows[self.selected].mean(), rows[~self.selected].mean()
        return f"{wording} for {selected:.0%} of the selected and {others:.0%} of the others"

    def _of_one_outcome(self, rows: np.ndarray, least: float, strays: float = _FEW_STRAYS) -> bool:
        """These rows are at least this share of one outcome, and hardly any of the other."""
        shares = rows[self.selected].mean(), rows[~self.selected].mean()
        theirs = self.selected if shares[0] > shares[1] else ~self.selected
        by_chance = theirs.mean() ** (rows & theirs).sum()
        return bool(max(shares) >= least and min(shares) <= strays and by_chance <= _MOST_CHANCE)

    def _late_entries(self) -> str:
        """A credential is one tick. Dates, amounts and reasons differ from person to person."""
        if len(self._counts) < 2:
            return ""
        (filled, how_filled), (unusual, how_usual) = self._entries
        nearly_all = self._of_one_outcome(filled, _LATE_WITH_STRAYS, _STRAYS)
        if nearly_all or self._of_one_outcome(filled, _LATE):
            return how_filled
        # A word such as "Not specified" is a blank by another name.
        is_blank = _PLACEHOLDER.fullmatch(header_words(str(self._counts.index[0])))
        varies = is_blank or len(self._counts) > 3
        least = _LATE_NUMBER if self.column.kind == "number" else _LATE
        is_late = len(self._counts) > 2 and varies and self._of_one_outcome(unusual, least)
        return how_usual if is_late else ""

    def _one_sided(self) -> str:
        is_telling = self._named(_AFTERMATH) or self._is_step
        least = _UNDER_A_TELLING_HEADER if is_telling else _UNDER_A_PLAIN_HEADER
        marks = [*self._entries, (~self._filled, self._shares("is blank", ~self._filled))]
        return next((evidence for rows, evidence in marks if self._of_one_outcome(rows, least)), "")

    def _same_verdicts(self) -> str:
        """A second opinion, or an earlier copy, in the decision's own words or on its scale."""
        if self.verdicts is None or len(self._counts) > 2 * _FEW_VALUES:
            return ""
        ours, theirs = _meanings(self.column.values), self.verdicts
        same = (ours == theirs).mean()
        by_chance = (ours.value_counts(normalize=True) * theirs.value_counts(normalize=True)).sum()
        if same - by_chance < _SAME_VERDICTS * (1 - by_chance):
            return ""
        return f"holds the same value as the decision in {same:.0%} of the rows"

    def _copy(self) -> str:
        is_measure = self.column.kind == "number" and len(self._counts) > _FEW_VALUES
        if is_measure or self._rank_separation >= _CLOSE:
            return ""
        # A blank may stand for one outcome, or be a mere gap.
        for rows, which in ((np.ones_like(self._filled), "rows"), (self._filled, "filled rows")):
            if rows.mean() >= 0.5 and (share := _copied(self.levels[rows], self.selected[rows])):
                return f"gives the outcome away in {share:.0%} of the {which}"
        return ""

    def _split(self) -> str:
        """Scores run on smoothly across a pass mark, where a copy forms two populations."""
        if self._rank_separation < _DECIDING_NUMBER:
            return ""
        sides = self.column.values.groupby(self.selected)
        apart = np.ptp(sides.mean()) >= _TWO_POPULATIONS * np.sqrt(sides.var().mean())
        return "has one range for the selected and another for the others" if apart else ""

    @cached_property
    def _rank_separation(self) -> float:
        """The AUC of a number's own order. Other columns have none, which gives a half."""
        if self.column.kind != "number" or len(self._counts) <= 2:
            return 0.5
        numbers = self.column.values.astype(float).fillna(-np.inf).to_numpy()
        area = auc(numbers, self.selected, ~self.selected)
        return max(area, 1 - area)

    def _deciding(self) -> str:
        area, least = self.separation, _DECIDING
        if self._rank_separation >= _CLOSE:
            area, least = self._rank_separation, _DECIDING_NUMBER
        return f"all but decides the outcome (AUC {area:.2f})" if area >= least else ""


def _copied(levels: np.ndarray, selected: np.ndarray) -> float | None:
    """The share that a copy gets right. It is all but exact, or slips both ways.

    A requirement errs on one side only.
    """
    rarer = min(selected.sum(), (~selected).sum())
    if rarer < _FEWEST_OF_AN_OUTCOME:
        return None
    wrong = (rates_elsewhere(levels, selected) > selected.mean()) != selected
    fewer, more = sorted([wrong[selected].mean(), wrong[~selected].mean()])
    all_but_exact = wrong.sum() <= _SLIPS_OF_A_COPY * rarer
    slips_both_ways = more <= min(_SLIPS_BOTH_WAYS, _UNEVENNESS * fewer)
    return float(1 - wrong.mean()) if all_but_exact or slips_both_ways else None


def _meanings(values: pd.Series) -> pd.Series:
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    return pd.Series(np.array([meaning(value) for value in distinct], dtype=object)[codes])
