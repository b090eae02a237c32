"""Everything about one run, loaded on first use and kept for the next page or job."""

from collections import OrderedDict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from threading import Lock
from typing import TYPE_CHECKING, Any
from uuid import UUID

import numpy as np
import pandas as pd

from audit.intake.settings import AuditSettings
from audit.models import Case, Classifier, Run
from audit.runs import sections
from audit.runs.confirming import confirmed
from audit.runs.explained import explained_sample
from audit.runs.explanations import iter_records
from audit.runs.margins import allow_for_noise
from audit.storage.frames import load_frame, load_rows
from explainers.arrays import blocks
from explainers.errors import BudgetSpent, InputError
from explainers.kinds import KINDS
from explainers.kinds.base import Other
from explainers.kinds.relevance.spans import word_totals
from explainers.records import Record
from explainers.schema import Schema

if TYPE_CHECKING:
    from explainers import Explainer
    from explainers.models.interface import Model
    from explainers.models.services.model import ServiceModel

_MOST_OPEN_RUNS = 4
_RECORDS_AT_ONCE = 1000
_MOST_TEXT_BYTES_KEPT = 15_000_000
_open_runs: OrderedDict[UUID, "RunData"] = OrderedDict()
_opening = Lock()


@dataclass(frozen=True)
class StageData:
    """Those who reached a hiring stage, and whether they passed it."""

    name: str
    groups: pd.DataFrame
    strata: pd.Series | None
    selected: np.ndarray


def open_run(run: Run | int) -> "RunData":
    if not isinstance(run, Run):
        run = Run.objects.select_related("case", "classifier__case", "batch").get(pk=run)
    with _opening:
        data = _open_runs.get(run.key)
        # A run's first job settles its classifier, and the skills in its schema.
        if not data or data.opened_with != (run.classifier_id, run.schema):
            data = _open_runs[run.key] = RunData(run, earlier=data)
        _open_runs.move_to_end(run.key)
        if len(_open_runs) > _MOST_OPEN_RUNS:
            _open_runs.popitem(last=False)
    data.run = run
    return data


def open_afresh(run_id: int) -> "RunData":
    """For work on a budget, which must count the same whatever this process did before."""
    return RunData(open_run(run_id).run)


class RunData:
    """A candidate's *position* is their place in every frame and array here, from 0.

    The frames and arrays are shared: copy one before changing it. `earlier` is the same run,
    before its classifier or schema was settled.
    """

    def __init__(self, run: Run, earlier: "RunData | None" = None) -> None:
        self.run = run
        self.opened_with = run.classifier_id, run.schema
        self.settings = AuditSettings.model_validate(run.settings)
        self.schema = Schema.from_json(run.schema)
        self.size = run.case.candidates
        self._text_bytes_kept = 0
        if earlier and "frame" in vars(earlier):
            self.frame = earlier.frame
        if earlier and "model" in vars(earlier) and earlier.opened_with[0] == run.classifier_id:
            self.model = earlier.model

    @property
    def case(self) -> Case:
        return self.run.case

    @property
    def classifier(self) -> Classifier | None:
        return self.run.classifier

    # The case

    @cached_property
    def frame(self) -> pd.DataFrame:
        """Every column of the file, typed."""
        return self._table("frame")

    @cached_property
    def tabular(self) -> pd.DataFrame:
        """The schema's numbers and categories, which are far quicker to read than its texts."""
        return self._table("frame", [one.name for one in self.schema if one.kind != "text"])

    def rows(self, positions: Sequence[int]) -> pd.DataFrame:
        """These rows of `frame`, without loading the rest."""
        if "frame" in vars(self):
            return self.frame.iloc[list(positions)]
        return load_rows(f"{self.case.folder}/frame.parquet", positions)

    @cached_property
    def ids(self) -> pd.Series:
        """As written in the file, so they may repeat."""
        return self._outcomes["id"]

    @cached_property
    def groups(self) -> pd.DataFrame:
        """A categorical of text for each protected column, NaN where unknown."""
        return self._groups[self.settings.protected]

    @property
    def strata(self) -> pd.Series | None:
        """What has tables of its own: the job category, or else the job."""
        name = self.settings.job_category or self.settings.by
        return self._groups[name] if name else None

    @property
    def vacancies(self) -> pd.Series | None:
        """What people are compared within: the job, even where there is a category above it."""
        return self._groups[self.settings.by] if self.settings.by else None

    @property
    def days(self) -> pd.Series | None:
        """NaT where blank. A case of 0.1.0 kept none."""
        return self._outcomes.get("day")

    @property
    def recorded(self) -> np.ndarray:
        """Who was selected. With scores alone: those above the median, or the threshold given."""
        return self._outcomes["recorded"].to_numpy()

    @property
    def scores(self) -> np.ndarray | None:
        """Higher is better, so ranks and risks are negated. People read `written_scores`."""
        written = self.written_scores
        return None if written is None else self.settings.score_sign * written

    @property
    def written_scores(self) -> np.ndarray | None:
        return self._outcomes["score"].to_numpy() if self.settings.score else None

    @property
    def truth(self) -> np.ndarray | None:
        """1 for the qualified, 0 for the others, NaN where unknown."""
        return self._outcomes["truth"].to_numpy() if self.settings.truth else None

    @property
    def families(self) -> np.ndarray:
        """Duplicates share a number, and belong on one side of any split."""
        return self._outcomes["family"].to_numpy()

    @property
    def order(self) -> np.ndarray:
        """Every position, in the order that samples are drawn from. In 0.1.0, it was the file's."""
        stored = self._outcomes.get("order")
        return np.arange(self.size) if stored is None else stored.to_numpy()

    def in_order(self, chosen: np.ndarray) -> np.ndarray:
        """The positions at which `chosen` is true, as `order` has them."""
        return self.order[chosen[self.order]]

    @cached_property
    def stages(self) -> list[StageData]:
        if not self.settings.stages:
            return []
        results, everyone = self._table("stages"), self._table("stage_groups")
        stages = []
        for stage, (_, result) in zip(self.settings.stages, results.items(), strict=True):
            there = everyone[result >= 0].reset_index(drop=True)
            strata = there[self.settings.by] if self.settings.by else None
            passed = result[result >= 0].to_numpy(bool)
            stages.append(StageData(stage.name, there[self.settings.protected], strata, passed))
        return stages

    @property
    def left_out(self) -> list[tuple[str, pd.DataFrame]]:
        """Each reason for leaving people out, with their groups. Cases of 0.1.0 kept none."""
        try:
            groups = self._table("left_out_groups", self.settings.protected)
        except FileNotFoundError:
            return []
        parts, start = [], 0
        for entry in self.case.left_out:
            parts.append((entry["reason"], groups.iloc[start : start + entry["rows"]]))
            start += entry["rows"]
        return parts

    # The classifier

    @property
    def columns(self) -> list[str]:
        """Those that the model reads."""
        return self.classifier.columns if self.classifier else []

    @property
    def threshold(self) -> float | None:
        return self.classifier.threshold if self.classifier else None

    @property
    def probabilities(self) -> np.ndarray | None:
        return self._scores["probability"].to_numpy() if self.classifier else None

    @cached_property
    def selected(self) -> np.ndarray | None:
        if not self.classifier:
            return None
        return self._scores["probability"].to_numpy() >= self.classifier.threshold

    @property
    def held_out(self) -> np.ndarray:
        """The rows that the model is judged on: all of them, for a supplied one."""
        return self._scores["held_out"].to_numpy() if self.classifier else np.ones(self.size, bool)

    @cached_property
    def model(self) -> "Model":
        if self.settings.has_service:
            return self.service
        from audit.classifiers.files import load_stored_model, stored_file

        return load_stored_model(stored_file(self._classifier))

    @cached_property
    def service(self) -> "ServiceModel":
        from audit.runs.ledger import open_service

        return open_service(self.run, self.settings)

    @property
    def is_unsteady(self) -> bool:
        """Whether the model may give one row two scores."""
        return self.settings.has_service and self.section("service")["is_unsteady"]

    def calls_for(self, rows: pd.DataFrame) -> np.ndarray:
        """Which of the service's calls about each row is meant: to a steady one, the first."""
        return self.service.own_calls(rows) if self.is_unsteady else np.zeros(len(rows), int)

    def score(self, rows: pd.DataFrame, *, own_calls: bool = True) -> np.ndarray:
        """The model's score for any rows. NaN where a service refused, or could not be read.

        Without `own_calls`, equal rows share an unsteady service's first answer.
        """
        if not self.settings.has_service:
            return self.explainer.score(rows)
        from explainers.models.interface import steady

        return steady(self.service.scores(rows, self.calls_for(rows) if own_calls else 0))

    @cached_property
    def answered(self) -> np.ndarray:
        """Everybody, but for those about whom a service gave no answer."""
        scores = self.probabilities
        return np.ones(self.size, bool) if scores is None else ~np.isnan(scores)

    @property
    def explained(self) -> np.ndarray:
        """Who has explanations: everybody, or the sample that a service's budget allowed."""
        sample = explained_sample(self.run)
        return np.ones(self.size, bool) if sample is None else np.isin(range(self.size), sample)

    @cached_property
    def explainer(self) -> "Explainer":
        """Its ids are positions, as text."""
        has_all = self.schema.texts or "frame" in vars(self)
        return self._explainer_of((self.frame if has_all else self.tabular)[self.schema.names])

    def explainer_state(self) -> dict[str, Any]:
        """What later explainers need: the state, and the texts that candidates are held against."""
        state = self.explainer.state()
        profiles = [profile["position"] for profile in state["typical"]["profiles"]]
        positions = [*self.explainer.background_rows.tolist(), *profiles]
        columns = self.rows(positions)[self.schema.texts].to_dict("list")
        return {**state, "texts": {"positions": positions, "columns": columns}}

    @cached_property
    def light_explainer(self) -> "Explainer":
        """Explains the rows that it is handed just as `explainer` does, and is quick to make.

        Of the candidates' texts, it has only those in the state. alibi's methods need them all.
        """
        if self.settings.backend != "evenhand":
            return self.explainer
        if not (state := self.section("explainer")):
            raise InputError("This audit's budget left nothing for explanations. Raise it.")
        if not self.schema.texts:
            return self.explainer
        stored = state["texts"]
        rows = self.tabular.copy(deep=False)
        for name, texts in stored["columns"].items():
            values = np.full(self.size, "", dtype=object)
            values[stored["positions"]] = texts
            rows[name] = values
        return self._explainer_of(rows)

    def _light_explainer_for(self, rows: pd.DataFrame) -> "Explainer":
        """An explainer keeps every text that it is handed, so in time it makes way for another."""
        if self._text_bytes_kept > _MOST_TEXT_BYTES_KEPT:
            vars(self).pop("light_explainer", None)
            self._text_bytes_kept = 0
        self._text_bytes_kept += rows[self.schema.texts].memory_usage(index=False, deep=True).sum()
        return self.light_explainer

    def _explainer_of(self, rows: pd.DataFrame) -> "Explainer":
        from explainers import Explainer

        return Explainer(
            self.model,
            rows,
            self.schema,
            favourable=self._classifier.favourable,
            threshold=self._classifier.threshold,
            held_out=self.held_out,
            outcomes=self.recorded if self.truth is None else self.truth,
            ids=range(self.size),
            scores=self.probabilities,
            order=self.order,
            seed=self.run.seed,
            backend=self.settings.backend,
            state=self.section("explainer"),
        )

    # The results

    def explain(
        self,
        rows: pd.DataFrame,
        positions: Sequence[int],
        counterfactuals: int,
        scores: np.ndarray | None = None,
    ) -> list[Record]:
        """Explain the candidates at these positions afresh, as `rows` has them.

        `scores` spares scoring them again.
        """
        names = [str(position) for position in positions]
        explainer = self._light_explainer_for(rows)
        records = explainer.explain(rows[self.schema.names], names, counterfactuals, scores)
        mentions: list[Other] = [*records]
        for kind in KINDS.values():
            mentions += [other for record in records for other in kind.others_named(record)]
        places = [int(mention["id"]) for mention in mentions]
        for mention, place, name in zip(mentions, places, self.ids.take(places), strict=True):
            mention["id"], mention["position"] = name, place
        if self.is_unsteady and (spread := self.section("service")["repeats"]["spread"]):
            allow_for_noise(records, spread)
        return confirmed(self, rows, records)

    def records(self, positions: Iterable[int]) -> list[Record]:
        """The stored explanations of these candidates, in the order asked for."""
        return list(iter_records(self.run, positions))

    def word_totals(self, positions: np.ndarray) -> Iterator[dict[str, dict[str, float]]]:
        """Of every word in their texts. A mean over the weightiest would be too high."""
        for block in blocks(len(positions), _RECORDS_AT_ONCE):
            yield from self._word_totals(self.records(positions[block]))

    def _word_totals(self, records: Sequence[Record]) -> Iterator[dict[str, dict[str, float]]]:
        cut = [one["position"] for one in records if "other_words" in one["relevance"]]
        found = {}
        if cut:
            # A service's stored answers usually suffice. If not, this is no reason to send more.
            with suppress(BudgetSpent):
                explainer = self._light_explainer_for(rows := self.rows(cut))
                found = explainer.weighed_texts(explainer.encode(rows))
        for relevance in (record["relevance"] for record in records):
            if found and "other_words" in relevance:
                yield {name: next(texts).totals() for name, texts in found.items()}
            else:
                yield {name: word_totals(own) for name, own in relevance.get("words", {}).items()}

    def section(self, name: str) -> Any:
        return sections.load_section(self.run, name)

    def save_section(self, name: str, value: Any) -> None:
        sections.save_section(self.run, name, value)

    @property
    def summary(self) -> Any:
        """What audit.json holds. `sealed.sealed_summary` gives it with its type."""
        return self.section("summary")

    @property
    def _classifier(self) -> Classifier:
        if self.classifier is None:
            raise ValueError("This run has no classifier.")
        return self.classifier

    @cached_property
    def _outcomes(self) -> pd.DataFrame:
        return self._table("outcomes")

    @cached_property
    def _groups(self) -> pd.DataFrame:
        return self._table("groups")

    @cached_property
    def _scores(self) -> pd.DataFrame:
        return load_frame(f"{self._classifier.folder}/scores.parquet")

    def _table(self, name: str, columns: Sequence[str] | None = None) -> pd.DataFrame:
        return load_frame(f"{self.case.folder}/{name}.parquet", columns)
