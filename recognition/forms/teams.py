from pathlib import Path

from django import forms

from recognition.importing import LAYOUTS, ImportOptions
from recognition.models import Role
from recognition.teams.invitations import DEFAULT_DAYS


def _role_field() -> forms.TypedChoiceField:
    return forms.TypedChoiceField(choices=Role.choices, coerce=lambda value: Role(int(value)))


class RoleForm(forms.Form):
    role = _role_field()


class MemberForm(forms.Form):
    username = forms.CharField(
        max_length=150, widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "none"})
    )
    role = _role_field()


class SiteInvitationForm(forms.Form):
    note = forms.CharField(
        max_length=100, required=False, label="For", widget=forms.TextInput({"placeholder": "Their name"})
    )
    days = forms.TypedChoiceField(
        choices={1: "1 day", 7: "7 days", 30: "30 days"}, coerce=int, initial=DEFAULT_DAYS, label="Lasts"
    )


class InvitationForm(SiteInvitationForm):
    role = _role_field()

    field_order = ["note", "role", "days"]


class WebsiteForm(forms.Form):
    address = forms.CharField(
        max_length=2000,
        label="Website",
        widget=forms.TextInput(
            {"placeholder": "https://shop.example.com", "inputmode": "url", "autocapitalize": "none"}
        ),
    )


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, widget=forms.TextInput({"placeholder": "What will use it?"}))
    read_only = forms.TypedChoiceField(
        choices={"yes": "Search and read", "no": "Do all that I may"}, coerce="yes".__eq__, label="May"
    )
    days = forms.TypedChoiceField(
        choices={"": "Until revoked", 30: "30 days", 365: "A year"},
        coerce=int,
        empty_value=None,
        required=False,
        label="Lasts",
    )


class FolderForm(forms.Form):
    path = forms.CharField(
        max_length=4096, label="Folder", widget=forms.TextInput({"placeholder": "/mnt/archive/scans"})
    )
    layout = forms.ChoiceField(choices=LAYOUTS, required=False, label="Take labels from")
    remove_missing = forms.BooleanField(required=False, widget=forms.HiddenInput)

    def clean_path(self) -> Path:
        return Path(self.cleaned_data["path"])

    def options(self) -> ImportOptions:
        data = self.cleaned_data
        return ImportOptions(layout=data["layout"] or "auto", remove_missing=data["remove_missing"])
