import ast
import gettext
import re
from pathlib import Path

import polib
import pytest
from django.utils.translation.template import templatize

from audit.bundled.classifiers import RECIPES
from studies.flow.links import page_path
from tests.studies.factories import arrive, make_study, walk

ROOT = Path(__file__).parents[3]
CATALOGUES = sorted(ROOT.glob("frontend/locale/*/LC_MESSAGES/django.po"))
CALL = re.compile(r"""gettext\(u?('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")\)""")
VARIABLE = re.compile(r"%\(\w+\)s|</?b>")


def fixed_texts():
    """All that participants can read, apart from what the researcher wrote."""
    texts = {recipe.description for recipe in RECIPES.values() if recipe.biased_columns}
    for folder in ("participant", "explanations"):
        for path in (ROOT / "frontend/templates" / folder).glob("*.html"):
            texts |= set(map(ast.literal_eval, CALL.findall(templatize(path.read_text()))))
    for folder in ("studies/design", "studies/steps", "studies/flow", "frontend/participant"):
        for path in (ROOT / folder).glob("*.py"):
            for node in ast.walk(ast.parse(path.read_text())):
                if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "_":
                    texts |= {arg.value for arg in node.args if isinstance(arg, ast.Constant)}
    return texts


@pytest.mark.parametrize("path", CATALOGUES, ids=lambda path: path.parents[1].name)
def test_a_catalogue_is_complete_and_compiled(path):
    entries = {entry.msgid: entry.msgstr for entry in polib.pofile(path).translated_entries()}
    assert set(entries) == fixed_texts()
    with path.with_suffix(".mo").open("rb") as file:
        compiled = gettext.GNUTranslations(file)
    assert {text: compiled.gettext(text) for text in entries} == entries
    for text, translated in entries.items():
        assert sorted(VARIABLE.findall(text)) == sorted(VARIABLE.findall(translated))


def test_a_study_is_given_in_its_own_language(db, client):
    english, german = make_study(), make_study(slug="klein", language="de")
    person = arrive(german)
    page = client.get(page_path(person)).text
    assert 'lang="de"' in page
    assert "Ich möchte teilnehmen" in page

    walk(person, until="views")
    page = client.post(page_path(person), {"page": "2.1"}).text
    assert "Stimme gar nicht zu" in page
    assert "Bitte beantworten Sie diese Frage." in page
    assert "Ihre Daten" in person.consent.text
    assert "Strongly disagree" in client.get(page_path(walk(arrive(english), until="views"))).text
    assert "Zurück zu Prolific" in client.get(page_path(walk(person))).text
