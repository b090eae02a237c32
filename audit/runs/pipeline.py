"""A run's jobs. `prepare` plans the rest, and `seal` comes last. Each can safely run again."""

from typing import Any

import numpy as np
from django.utils import timezone

from audit import jobs
from audit.models import Classifier, Run
from audit.runs import budget, explaining, sealed, sections
from audit.runs.data import RunData, open_run
from audit.runs.fairness.results import FINDINGS
from audit.storage.files import delete_folder
from audit.tables.messages import for_programs

TESTING, DESCRIBING, SEALING = 0, 2, 9

_FAMILY_NAMES = {
    "boosting": "Gradient boosting",
    "forest": "Random forest",
    "logistic": "Logistic regression",
}


def prepare(run_id: int) -> None:
    data = open_run(run_id)
    if data.settings.has_service:
        _prepare_service(data)
        return
    if data.settings.train and not data.classifier:
        _train(data)
        data = open_run(run_id)
    wanted = data.settings.threshold
    if data.classifier and wanted not in (None, data.classifier.threshold_setting):
        _move_threshold(data.run, data.classifier, wanted)
        data = open_run(run_id)
    data = _with_skills(data)
    work = [jobs.Work("run:seal", {"run_id": run_id}, stage=SEALING)]
    if data.classifier:
        data.save_section(sealed.PERFORMANCE, _performance(data))
        data.save_section("explainer", data.explainer_state())
        work += explaining.plan(data)
    # The others' jobs are fewer and longer, so they go first and the chunks fill the gaps.
    jobs.extend(data.run.batch_id, [*_other_work(data), *work])
    if data.classifier and data.size > data.run.chunk_size and data.explainer.pace == "brisk":
        data.explainer.warm_up()


def _prepare_service(data: RunData) -> None:
    """The budget goes to everybody's score, then to the tests, and only then to explanations."""
    from audit.runs.services.scoring import ask_about_everybody

    classifier, run = ask_about_everybody(data), {"run_id": data.run.pk}
    Run.objects.filter(pk=data.run.pk, classifier=None).update(
        classifier=classifier, model_hash=classifier.model_hash
    )
    data = _with_skills(open_run(data.run.pk))
    data.save_section(sealed.PERFORMANCE, _performance(data))
    testing = jobs.Work("run:test-service", run, stage=TESTING)
    work = [testing if each.kind == "fairness:measure" else each for each in _other_work(data)]
    sample = jobs.Work("run:explain-sample", run, stage=explaining.EXPLAINING)
    jobs.extend(data.run.batch_id, [*work, sample, jobs.Work("run:seal", run, stage=SEALING)])


def _with_skills(data: RunData) -> RunData:
    if not set(data.columns) & set(data.schema.texts):
        return data
    from audit.runs.skills import settle_skills

    settle_skills(data)
    return open_run(data.run.pk)


def measure_service(run_id: int) -> None:
    from audit.runs.fairness import work as fairness_work

    with budget.spending(open_run(run_id), "tests"):
        fairness_work.measure(run_id)


def seal(run_id: int) -> None:
    data = open_run(run_id)
    if data.run.is_done:
        return
    data.save_section(sealed.SUMMARY, _summary(data))
    names = sections.section_names(data.run)
    Run.objects.filter(pk=run_id, sealed_at=None).update(
        sealed_sections=names,
        results_hash=sections.results_hash(data.run, names),
        sealed_at=timezone.now(),
    )


def _train(data: RunData) -> None:
    from audit.classifiers import storing, training
    from explainers.models.adapters import adapt

    family, seed = data.settings.train, data.run.seed
    assert family is not None
    held_out = training.split(data.recorded, data.families, data.order, seed)
    columns = training.trainable_columns(data.frame[~held_out], data.schema, data.case.kept_out)
    schema = data.schema.only(columns)
    among = data.in_order(~held_out)
    fitted = training.fit(data.frame, data.recorded, schema, family, among=among, seed=seed)
    classifier = storing.store_classifier(
        case=data.case,
        model=fitted,
        name=_FAMILY_NAMES[family],
        origin=Classifier.Origin.TRAINED,
        threshold=data.settings.threshold,
        held_out=held_out,
        details={"family": family},
    )
    _adopt(data.run, classifier)
    if (trained := open_run(data.run.pk)).run.model_hash == classifier.model_hash:
        trained.model = adapt(fitted)  # Spares reading back the file that was just written.


def _move_threshold(run: Run, classifier: Classifier, wanted: Any) -> None:
    from audit.classifiers import storing

    alike = run.case.classifiers.filter(model_hash=classifier.model_hash, origin=classifier.origin)
    if earlier := next((one for one in alike if one.threshold_setting == wanted), None):
        Run.objects.filter(pk=run.pk, classifier=classifier).update(classifier=earlier)
    else:
        _adopt(run, storing.with_threshold(classifier, wanted))


def _adopt(run: Run, classifier: Classifier) -> None:
    """If the job runs twice at once, the first one's classifier stands."""
    unchanged = Run.objects.filter(pk=run.pk, classifier=run.classifier)
    if not unchanged.update(classifier=classifier, model_hash=classifier.model_hash):
        delete_folder(classifier.folder)
        classifier.delete()


def _other_work(data: RunData) -> list[jobs.Work]:
    from audit.runs.fairness import work as fairness_work

    if not data.classifier:
        return fairness_work.plan(data)
    from audit.runs.scorecard import work as scorecard_work

    patterns = jobs.Work("run:patterns", {"run_id": data.run.pk}, stage=DESCRIBING)
    return [*scorecard_work.plan(data), *fairness_work.plan(data), patterns]


def _performance(data: RunData) -> sealed.ModelPerformance:
    from audit.classifiers.performance import performance

    scores, selected = np.asarray(data.probabilities), np.asarray(data.selected)
    rows = data.held_out
    result = performance(scores[rows], selected[rows], data.recorded[rows])
    against_truth = None
    if data.truth is not None:
        rows = rows & ~np.isnan(data.truth)
        against_truth = performance(scores[rows], selected[rows], data.truth[rows] == 1)
    return {**result, "threshold": data.threshold, "against_truth": against_truth}


def _summary(data: RunData) -> sealed.SealedSummary:
    from audit.runs.fairness import work as fairness_work

    case, run = data.case, data.run
    summary: sealed.SealedSummary = {
        "rows": case.rows,
        "candidates": case.candidates,
        "left_out": case.left_out,
        "readings": for_programs(case.readings),
        "warnings": for_programs(case.warnings),
        "model": None,
        **fairness_work.record_summaries(data),
        "findings": data.section(FINDINGS),
        "quality": None,
        "provenance": {
            "data_hash": run.data_hash,
            "model_hash": run.model_hash or None,
            "seed": run.seed,
            "settings": run.settings,
            "versions": run.versions,
        },
    }
    if data.classifier:
        from audit.runs.scorecard import work as scorecard_work

        summary["model"] = {
            "origin": data.classifier.origin,
            "columns": data.columns,
            "threshold_source": data.classifier.threshold_source,
            **sealed.performance_of(run),
            **fairness_work.model_summary(data),
        }
        summary["quality"] = scorecard_work.summary(data)
        if data.settings.has_service:
            from audit.runs.services import results as service_results

            summary["service"] = service_results.summary(data)
    return summary
