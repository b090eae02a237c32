from django.contrib.auth.models import Group

from tests.frontend.admin.browsing import save


def test_ticking_the_researcher_role_is_enough_to_edit_studies(client, administrator, auditor):
    client.force_login(administrator)
    researchers = Group.objects.get(name="Researchers")
    save(client, f"/admin/auth/user/{auditor.pk}/change/", groups=[researchers.pk])
    client.force_login(auditor)
    assert client.get("/admin/studies/study/").status_code == 200
