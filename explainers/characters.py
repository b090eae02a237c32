"""JSON and YAML can spell characters that a database or a page cannot hold."""

from typing import Any


def storable(text: str) -> str:
    """Without NUL. An emoji's escaped halves are joined, and a lone half becomes U+FFFD."""
    return text.replace("\0", "").encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def all_storable(data: Any) -> Any:
    """Parsed JSON or YAML, with every text in it made storable."""
    if isinstance(data, dict):
        return {all_storable(key): all_storable(value) for key, value in data.items()}
    if isinstance(data, list):
        return list(map(all_storable, data))
    return storable(data) if isinstance(data, str) else data
