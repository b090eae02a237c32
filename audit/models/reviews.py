from django.conf import settings
from django.db import models

from audit.models.runs import Run


class Review(models.Model):
    """What an auditor adds to a finished run. Signing it ends all changes."""

    run = models.OneToOneField(Run, models.CASCADE, related_name="review")
    conclusion = models.TextField(blank=True)
    # Names are copied, so that a signed record outlives a renamed or deleted account.
    signed_by = models.CharField(max_length=320, blank=True)
    signed_at = models.DateTimeField(null=True, blank=True)
    record_hash = models.CharField(
        max_length=64, blank=True, help_text="SHA-256 of all that was signed."
    )

    def __str__(self) -> str:
        return f"Review of {self.run}"

    @property
    def is_signed(self) -> bool:
        return self.signed_at is not None


class Note(models.Model):
    review = models.ForeignKey(Review, models.CASCADE, related_name="notes")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
    author_name = models.CharField(max_length=320)
    text = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.text[:80]


class FindingDecision(models.Model):
    class Status(models.TextChoices):
        ACCEPTED = "accepted"
        DISMISSED = "dismissed"

    review = models.ForeignKey(Review, models.CASCADE, related_name="decisions")
    finding = models.TextField(help_text="The finding's key.")
    status = models.CharField(max_length=10, choices=Status)
    reason = models.TextField(blank=True)
    author_name = models.CharField(max_length=320)
    decided_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["pk"]
        constraints = [models.UniqueConstraint(fields=["review", "finding"], name="decided_once")]

    def __str__(self) -> str:
        return f"{self.finding}: {self.status}"
