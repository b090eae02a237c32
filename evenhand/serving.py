"""The site as `evenhand serve` runs it: with the libraries of the auditors' pages loaded.

They take over a second to import, which would otherwise fall on some visitor of each process.
"""

import gc
from importlib import import_module

from evenhand.wsgi import application

__all__ = ["application"]

for module in (
    "audit.classifiers.files",
    "audit.runs.candidates",
    "audit.runs.fairness.swaps",
    "audit.runs.submission",
    "explainers.backends.own",
    "explainers.explainer",
):
    import_module(module)
gc.freeze()
