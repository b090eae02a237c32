"""Back ends: whose algorithms make the relevance values and the prototypes."""

from __future__ import annotations

from importlib.util import find_spec
from typing import TYPE_CHECKING

from explainers.errors import InputError

if TYPE_CHECKING:
    from explainers.backends.own import Backend

BACKENDS = ("evenhand", "alibi")


def installed_backends() -> list[str]:
    return [name for name in BACKENDS if name == "evenhand" or find_spec(name)]


def load_backend(name: str) -> type[Backend]:
    if name not in BACKENDS:
        raise InputError(f'The back end "{name}" is unknown. Choose {" or ".join(BACKENDS)}.')
    if name not in installed_backends():
        raise InputError(f"The back end {name} is not installed. Install evenhand[{name}].")
    if name == "alibi":
        from explainers.backends.alibi import AlibiBackend

        return AlibiBackend
    from explainers.backends.own import Backend

    return Backend
