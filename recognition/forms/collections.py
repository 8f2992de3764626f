from django import forms

from recognition.models import Collection


class CollectionForm(forms.ModelForm):
    class Meta:
        model = Collection
        fields = ["name", "description"]
        labels = {"description": "Description (optional)"}
        error_messages = {"name": {"unique": "That name is taken. Choose another."}}
        widgets = {
            "name": forms.TextInput(
                {"autofocus": True, "placeholder": "Spare parts, record sleeves, leaves…"}
            ),
            "description": forms.Textarea({"rows": 3}),
        }
