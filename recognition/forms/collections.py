from typing import Any

from django import forms

from recognition import access
from recognition.models import Collection


class CollectionForm(forms.ModelForm):
    class Meta:
        model = Collection
        fields = ["name", "description"]
        labels = {"description": "Description (optional)"}
        widgets = {
            "name": forms.TextInput(
                {"autofocus": True, "placeholder": "Spare parts, record sleeves, leaves…"}
            ),
            "description": forms.Textarea({"rows": 3}),
        }

    def __init__(self, user: access.Visitor, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.user = user

    def clean_name(self) -> str:
        """Only among the user's own collections: a refusal would reveal anyone else's."""
        name: str = self.cleaned_data["name"]
        if name != self.instance.name and access.collections(self.user).filter(name=name).exists():
            raise forms.ValidationError("That name is taken. Choose another.")
        return name
