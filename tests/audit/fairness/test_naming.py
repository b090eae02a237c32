import pytest

from audit.fairness.naming import Names
from explainers.schema import Column, Schema


@pytest.mark.parametrize(
    ("label", "noun"),
    [
        ("Race/Ethnicity", "race/ethnicity"),
        ("Job Title", "job title"),
        ("Years in London", "years in London"),
        ("CV", "CV"),
    ],
)
def test_a_label_within_a_sentence_keeps_only_the_capitals_that_mean_something(label, noun):
    assert Names(Schema((Column("column", "category", label=label),))).noun("column") == noun
