import json

import numpy as np
import pytest

from audit.storage.files import json_line


def test_a_line_of_json_keeps_every_digit_and_any_text():
    value = {"id": "NaN", "site": "Infinity Ward\nZoë", "values": [0.1 + 0.2, 1e-300, None]}
    line = json_line(value | {"more": np.arange(2), "sure": np.True_})
    assert json.loads(line) == value | {"more": [0, 1], "sure": True}
    assert line.index(b"\n") == len(line) - 1


@pytest.mark.parametrize("number", [np.nan, -np.inf, np.float32("inf")])
def test_a_line_of_json_refuses_what_is_no_number(number):
    with pytest.raises(ValueError, match="line 1 column"):
        json_line({"value": [number]})
