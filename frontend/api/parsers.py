"""Reads a request's JSON."""

from typing import Any

from rest_framework.exceptions import ParseError
from rest_framework.parsers import JSONParser

from explainers.characters import all_storable


class StorableJSONParser(JSONParser):
    def parse(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return all_storable(super().parse(*args, **kwargs))
        except RecursionError:
            raise ParseError("The JSON is nested too deeply. Flatten it.") from None
