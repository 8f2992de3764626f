from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm, SetPasswordForm, UserCreationForm
from django.contrib.auth.models import User

from recognition import ratelimit


class SignInForm(AuthenticationForm):
    error_messages = {
        **AuthenticationForm.error_messages,
        "invalid_login": "That username and password do not match. Capitals matter in both.",
    }

    def clean(self) -> dict[str, Any]:
        assert self.request is not None
        if self.errors:
            return self.cleaned_data
        with ratelimit.login_attempt(self.cleaned_data["username"], ratelimit.address_of(self.request)):
            return super().clean()


def _shorten_labels(password: forms.Field, again: forms.Field) -> None:
    password.help_text = "At least 8 characters, and not a common password."
    again.label, again.help_text = f"{password.label} again", ""


class NewAccountForm(UserCreationForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].help_text = ""
        _shorten_labels(self.fields["password1"], self.fields["password2"])


class ResetForm(SetPasswordForm):
    revoke_tokens = forms.BooleanField(required=False, initial=True, label="Revoke my API tokens too")

    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(user, *args, **kwargs)
        _shorten_labels(self.fields["new_password1"], self.fields["new_password2"])
        if not user.api_tokens.exists():
            del self.fields["revoke_tokens"]
