import pytest

from tests.studies.prolific.stand_in import prolific  # noqa: F401


@pytest.fixture(autouse=True)
def never_the_live_service(request):
    request.getfixturevalue("prolific")
