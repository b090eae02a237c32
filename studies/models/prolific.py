"""What Prolific reported about a study, and who has been listed for payment."""

from django.conf import settings
from django.db import models

from studies.models.design import Study
from studies.models.participants import Participant


class Recruitment(models.Model):
    """A study's dealings with Prolific. They are no part of its design, and hold no token."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="recruitment")
    # When set, only links that Prolific signed for this workspace admit anyone.
    workspace = models.CharField(max_length=100, blank=True)
    draft_id = models.CharField(max_length=100, blank=True)
    # The completion codes that went into the draft.
    codes = models.JSONField(default=dict)
    # What each finisher is to get on top of the reward, in pence or cents.
    bonus = models.PositiveIntegerField(default=0)
    reconciled_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Recruitment for study {self.study_id}"


class Submission(models.Model):
    """A row of Prolific's list, as it stood at the last reconciliation."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="submissions")
    prolific_study_id = models.TextField()
    session_id = models.TextField()
    prolific_pid = models.TextField()
    status = models.TextField()
    code = models.TextField(blank=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Submission {self.pk}"


class ProlificProfile(models.Model):
    """A participant's row of Prolific's demographic export, without its ids and times."""

    participant = models.OneToOneField(Participant, models.CASCADE, related_name="prolific_profile")
    values = models.JSONField()

    def __str__(self) -> str:
        return f"Demographics of participant {self.participant_id}"


class PaymentList(models.Model):
    class Kind(models.TextChoices):
        APPROVE = "approve", "To approve"
        BONUS = "bonus", "Bonuses"

    study = models.ForeignKey(Study, models.CASCADE, related_name="payment_lists")
    kind = models.CharField(max_length=10, choices=Kind)
    prolific_study_id = models.TextField()
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"
    )
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.get_kind_display()}, list {self.pk}"


class Payment(models.Model):
    """A line of a list. It points at no participant, so an erasure cannot make it be paid again."""

    payment_list = models.ForeignKey(PaymentList, models.CASCADE, related_name="payments")
    prolific_pid = models.TextField()
    session_id = models.TextField()
    # Pence or cents; 0 for an approval, whose reward Prolific knows.
    amount = models.PositiveIntegerField(default=0)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Line {self.pk} of list {self.payment_list_id}"
