from collections.abc import Mapping

from studies.models import Recruitment, Study
from studies.prolific.signature import verify_link


def verify_entry(study: Study, url: str, query: Mapping[str, str]) -> None:
    """Raise `InputError` if the study takes only signed links, and this one is not."""
    workspaces = Recruitment.objects.filter(study=study).values_list("workspace", flat=True)
    if workspace := workspaces.first():
        verify_link(url=url, query=query, workspace=workspace)
