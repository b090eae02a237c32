"""A generated hiring case whose true merit and planted bias are known."""

from typing import TYPE_CHECKING

from explainers.lazy import lazy_names

if TYPE_CHECKING:
    from audit.bundled.installing import install
else:
    __getattr__ = lazy_names(__name__, {"installing": ["install"]})

__all__ = ["install"]
