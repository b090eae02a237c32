import pytest

from explainers.phrases import edit_text, find_phrases

SKILLS = ("C", "C++", "Java", "machine learning", "SQL")


def test_only_whole_phrases_are_found():
    text = "JavaScript, c++, NoSQL and Machine Learning."
    assert [found.group() for found in find_phrases(text, SKILLS)] == ["c++", "Machine Learning"]


@pytest.mark.parametrize(
    ("text", "add", "remove", "edited"),
    [
        ("Skills: Java. I like golf.", ["SQL"], [], "Skills: Java, SQL. I like golf."),
        ("Skills: Node.js\r\nGolf", ["SQL"], [], "Skills: Node.js, SQL\r\nGolf"),
        ("I like golf.", ["SQL", "C"], [], "I like golf.\nSQL, C"),
        ("", ["SQL"], [], "SQL"),
        ("Skills: sql, C++, C.", [], ["SQL", "C"], "Skills: C++."),
    ],
)
def test_skills_are_added_to_the_list_and_removed_from_it(text, add, remove, edited):
    assert edit_text(text, SKILLS, add, remove) == edited
