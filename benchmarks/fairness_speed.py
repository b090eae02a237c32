"""Group statistics with intervals, beside fairlearn's bootstrap on the same rows.

    uv run python -m benchmarks.fairness_speed [--rows 10000] [--resamples 1000]

Both give selection, true-positive and false-positive rates for ten groups, with 95% intervals.
Evenhand also gives precision, every ratio's interval, and the verdicts. Times are CPU seconds.
"""

import argparse
import time

import numpy as np
import pandas as pd
from fairlearn import metrics

from audit.fairness.groups import tables_of
from audit.fairness.impact import compare_groups
from audit.fairness.mistakes import error_rates

REPEATS = 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=10_000)
    parser.add_argument("--resamples", type=int, default=1_000)
    options = parser.parse_args()
    random = np.random.default_rng(0)
    groups = pd.DataFrame({"group": random.choice(list("abcdefghij"), options.rows)})
    truth = random.random(options.rows) < 0.4
    selected = truth ^ (random.random(options.rows) < 0.2)

    start = time.process_time()
    for _ in range(REPEATS):
        tables = tables_of(groups)
        rates = compare_groups(tables, selected)["groups"]
        errors = error_rates(tables, selected, truth.astype(float))
    ours = (time.process_time() - start) / REPEATS

    start = time.process_time()
    peer = metrics.MetricFrame(
        metrics={
            "rate": metrics.selection_rate,
            "tpr": metrics.true_positive_rate,
            "fpr": metrics.false_positive_rate,
        },
        y_true=truth.astype(int),
        y_pred=selected.astype(int),
        sensitive_features=groups,
        n_boot=options.resamples,
        ci_quantiles=[0.025, 0.975],
        random_state=0,
    )
    theirs = time.process_time() - start

    rows = [[rate, error["tpr"], error["fpr"]] for rate, error in zip(rates, errors, strict=True)]
    np.testing.assert_allclose([[cell["rate"] for cell in row] for row in rows], peer.by_group)
    ends = np.array([[cell["rate_interval"] for cell in row] for row in rows])
    apart = np.abs(ends - np.stack(peer.by_group_ci, axis=-1)).max()
    print(f"Evenhand {1000 * ours:.1f} ms, fairlearn {theirs:.1f} s: {theirs / ours:,.0f} times")
    print(f"The rates are equal, and the intervals' ends differ by at most {apart:.4f}")


if __name__ == "__main__":
    main()
