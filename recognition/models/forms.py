from django.db import models


class SentForm(models.Model):
    """A form that is being handled, or just was. Both keys are keyed hashes."""

    key = models.CharField(max_length=64, primary_key=True)
    browser = models.CharField(max_length=64)
    answer = models.JSONField(null=True, blank=True, help_text="Its redirect and cookies, once it has one.")
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.key
