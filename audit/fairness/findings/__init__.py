"""What the statistics amount to, in a few ranked sentences.

A finding names a harm and who bears it. There is no finding that anything is fair.
"""

from collections.abc import Iterable, Mapping, Sequence

from audit.fairness.findings import causes, gaps
from audit.fairness.findings.voice import SEVERITIES, Voice

__all__ = ["Voice", "about_causes", "about_decisions", "about_swaps", "ranked"]


def about_decisions(voice: Voice, results: Mapping, strata: Sequence[dict]) -> list[dict]:
    return [
        *gaps.selection(voice, results),
        *gaps.within_strata(voice, strata),
        *gaps.pooling(voice, results["pooling"]),
        *gaps.stages(voice, results["stages"]),
        *([] if voice.stand_in else gaps.doubts(voice, results)),
        *causes.mistakes(voice, results),
        *causes.subgroups(voice, results),
    ]


def about_causes(voice: Voice, proxies: Mapping, recourse: Sequence[dict]) -> list[dict]:
    return [*causes.proxies(voice, proxies), *causes.recourse(voice, recourse)]


def about_swaps(voice: Voice, swaps: Sequence[dict]) -> list[dict]:
    return list(causes.swaps(voice, swaps))


def ranked(findings: Iterable[dict]) -> list[dict]:
    """The gravest first, and of equals the model's before the record's. A stand-in's come last."""
    return sorted(
        findings,
        key=lambda finding: (
            finding["about"] == "stand-in",
            SEVERITIES.index(finding["severity"]),
            finding["about"] == "recorded",
            -finding["weight"],
            finding["key"],
        ),
    )
