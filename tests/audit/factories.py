"""Small cases and finished runs."""

import numpy as np
import pandas as pd

from audit import intake, jobs, runs

SKILLS = ["SQL", "Python", "forecasting", "budgeting"]
DEGREES = ["school", "bachelor", "master"]
SETTINGS = {
    "name": "Analysts",
    "id": "applicant",
    "decision": "hired",
    "truth": "qualified",
    "protected": ["gender", "ethnicity", "age"],
    "text": ["cv"],
    "fixed": ["job"],
    "columns": {
        "test_score": {"label": "Reasoning test", "unit": "points", "direction": "up"},
        "experience": {"unit": "years", "direction": "up"},
        "degree": {"order": DEGREES, "direction": "up"},
        "cv": {"label": "CV", "skills": SKILLS},
    },
}


def applicants(size=160, seed=0):
    """Hiring follows merit, but for a penalty on women, whom `sport` and the CV give away."""
    random = np.random.default_rng(seed)
    woman = random.random(size) < 0.5
    sport = np.where(woman ^ (random.random(size) < 0.1), "netball", "rugby")
    test_score = random.integers(30, 100, size)
    experience = random.integers(0, 15, size)
    degree = random.integers(0, 3, size)
    skills = random.random((size, len(SKILLS))) < 0.4
    merit = (test_score - 65) / 20 + (experience - 7) / 6 + (degree - 1) / 2 + skills[:, 0] - 0.4
    return pd.DataFrame(
        {
            "applicant": [f"{number:04}" for number in range(1, size + 1)],
            "gender": np.where(woman, "woman", "man"),
            "ethnicity": random.choice(["Asian", "Black", "White"], size),
            "age": random.integers(22, 60, size),
            "job": random.choice(["analyst", "planner"], size),
            "test_score": test_score,
            "experience": experience,
            "degree": np.array(DEGREES)[degree],
            "sport": sport,
            "cv": [
                f"I know {', '.join(['Excel', *np.array(SKILLS)[has]])}. I play {game}."
                for has, game in zip(skills, sport, strict=True)
            ],
            "qualified": np.where(merit > 0, "yes", "no"),
            "hired": np.where(merit - 1.5 * woman + random.normal(0.4, 0.5, size) > 0, "yes", "no"),
        }
    )


def make_case(owner=None, *, size=160, frame=None, **settings):
    frame = applicants(size) if frame is None else frame
    return intake.store_case(frame, SETTINGS | settings, owner=owner)


def make_run(owner=None, *, train="logistic", size=160, frame=None, **settings):
    """A finished run. With `train=None` it has no model, and is much quicker."""
    case = make_case(owner, size=size, frame=frame, train=train, **settings)
    return finished(runs.start_run(case=case, actor=owner))


def finished(run):
    jobs.finish(run.batch)
    assert run.batch.state == "done", run.batch.error
    run.refresh_from_db()
    return run
