from studies.models.design import (
    Condition,
    Factor,
    Hypothesis,
    Item,
    Level,
    Questionnaire,
    Scale,
    Step,
    Study,
)
from studies.models.participants import Answer, Consent, Identity, Participant, Visit
from studies.models.prolific import Payment, PaymentList, ProlificProfile, Recruitment, Submission
from studies.models.rehearsals import Rehearsal
from studies.models.revisions import Revision, Stimulus

__all__ = [
    "Answer",
    "Condition",
    "Consent",
    "Factor",
    "Hypothesis",
    "Identity",
    "Item",
    "Level",
    "Participant",
    "Payment",
    "PaymentList",
    "ProlificProfile",
    "Questionnaire",
    "Recruitment",
    "Rehearsal",
    "Revision",
    "Scale",
    "Step",
    "Stimulus",
    "Study",
    "Submission",
    "Visit",
]
