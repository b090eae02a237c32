import numpy as np
import pandas as pd
import pytest

from audit.fairness.gap_shares import carried_by_matching, relevance_gap
from audit.fairness.groups import GroupTable, tables_of
from audit.fairness.proxies import find_proxies
from tests.audit.fairness.support import from_counts

SIZE = 2000
WOMAN = np.arange(SIZE) % 2 == 0
TABLES = tables_of(pd.DataFrame({"sex": np.where(WOMAN, "f", "m")}))


def test_proxies_come_strongest_first_and_noise_and_ids_are_none():
    random = np.random.default_rng(0)
    features = pd.DataFrame(
        {
            "height": random.normal(size=SIZE) - WOMAN,
            "noise": random.normal(size=SIZE),
            "id": np.arange(SIZE).astype(str),
            "sport": np.where(WOMAN ^ (np.arange(SIZE) % 20 < 2), "netball", "rugby"),
            "blank_for_some": np.where(WOMAN & (np.arange(SIZE) < 600), np.nan, 1),
        }
    )
    kinds = dict.fromkeys(features, "number") | {"id": "category", "sport": "category"}
    found = [(p["column"], p["strength"]) for p in find_proxies(TABLES, features, kinds)]
    # Two normal curves one standard deviation apart have an AUC of 0.76.
    assert found == [
        ("sport", pytest.approx(0.9, abs=0.005)),
        ("height", pytest.approx(0.76, abs=0.02)),
        ("blank_for_some", pytest.approx(0.65, abs=0.005)),
    ]


def test_the_words_that_give_a_group_away_are_named():
    random = np.random.default_rng(0)
    plays = WOMAN & (random.random(SIZE) < 0.4)
    texts = [
        f"Ref{at} {' '.join(random.choice(['sql', 'excel', 'python', 'tax'], 2))}"
        + " Netball." * int(plays[at])
        for at in range(SIZE)
    ]
    (proxy,) = find_proxies(TABLES, pd.DataFrame({"cv": texts}), {"cv": "text"})
    (word,) = proxy["words"]
    assert (word["word"], word["group"]) == ("netball", "f")
    assert (word["in_group"], proxy["strength"]) == pytest.approx((0.4, 0.7), abs=0.03)


def test_one_cv_sent_many_times_gives_nobody_away():
    texts = [f"ref{at} plain" if at % 100 else "one woman's unusual words" for at in range(SIZE)]
    assert find_proxies(TABLES, pd.DataFrame({"cv": texts}), {"cv": "text"}) == []


def test_a_stock_phrase_counts_each_time():
    texts = pd.DataFrame({"cv": np.where(WOMAN, "I play netball", "I play rugby")})
    assert find_proxies(TABLES, texts, {"cv": "text"})[0]["strength"] == 1


def test_empty_texts_give_nobody_away():
    assert find_proxies(TABLES, pd.DataFrame({"cv": [""] * SIZE}), {"cv": "text"}) == []


def test_relevance_splits_a_gap_between_columns():
    members, rivals = [{"a": -1, "b": 1}, {"a": -3, "b": 0}], [{"a": 1, "b": 0}]
    assert relevance_gap(members, rivals) == {"a": 3, "b": -0.5}


def carried(counts):
    frame, selected = from_counts(counts, "sex", "sport")
    women = (frame["sex"] == "f").to_numpy()
    return carried_by_matching(GroupTable.of("sport", frame["sport"]), women, ~women, selected)


def test_matching_shows_how_much_of_a_gap_goes_with_a_column():
    same_within = {
        ("f", "x"): (16, 80),
        ("m", "x"): (4, 20),
        ("f", "y"): (12, 20),
        ("m", "y"): (48, 80),
    }
    assert carried(same_within) == pytest.approx(1)
    unrelated = {
        ("f", "x"): (16, 80),
        ("m", "x"): (40, 80),
        ("f", "y"): (4, 20),
        ("m", "y"): (10, 20),
    }
    assert carried(unrelated) == pytest.approx(0)
    assert carried({("f", "x"): (16, 80), ("m", "y"): (48, 80)}) is None


def test_some_rows_give_what_a_table_of_them_alone_gives():
    random = np.random.default_rng(0)
    sport = np.where(WOMAN ^ (random.random(SIZE) < 0.2), "netball", "rugby")
    cvs = [f"Ref{at // 2} plays {game}" if at % 7 else None for at, game in enumerate(sport)]
    features, kinds = pd.DataFrame({"cv": cvs, "sport": sport}), {"cv": "text", "sport": "category"}
    rows = random.permutation(SIZE)[:900]
    alone = find_proxies([table.among(rows) for table in TABLES], features.iloc[rows], kinds)
    assert len(alone) == 2
    assert find_proxies(TABLES, features, kinds, rows=rows) == alone
