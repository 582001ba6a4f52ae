from django import forms

from kinescore.core.forms import DateInput
from kinescore.studies.models import Participant


class StudyForm(forms.Form):
    name = forms.CharField(max_length=120, widget=forms.TextInput({"autofocus": True}))
    description = forms.CharField(max_length=1000, required=False, widget=forms.Textarea({"rows": 3}))


class ParticipantForm(forms.Form):
    code = forms.CharField(
        max_length=40,
        help_text="Raters and exports know the child by this code alone. Don't use initials or a birth date.",
        widget=forms.TextInput({"autofocus": True}),
    )
    first_name = forms.CharField(max_length=100, required=False)
    last_name = forms.CharField(max_length=100, required=False)
    birth_date = forms.DateField(
        required=False, widget=DateInput, help_text="Exports give the age in months, never the date."
    )
    sex = forms.ChoiceField(required=False, choices=[("", "Not stated"), *Participant.Sex.choices])


def _decision(label: str, yes: str, no: str) -> forms.TypedChoiceField:
    """Two buttons with neither chosen, so that an answer is never recorded by default."""
    return forms.TypedChoiceField(
        label=label,
        choices=[("yes", yes), ("no", no)],
        coerce=lambda answer: answer == "yes",
        widget=forms.RadioSelect,
    )


class PermissionForm(forms.Form):
    prefix = "permission"

    guardian_name = forms.CharField(label="Guardian's name", max_length=150)
    form_version = forms.CharField(label="Consent form version", max_length=40)
    assessment = _decision("Assessment", "The guardian gives permission", "The guardian refuses or withdraws")
    model_training = forms.BooleanField(label="Also for training models", required=False)
    sharing = forms.BooleanField(label="Also for sharing outside the team", required=False)


class AssentForm(forms.Form):
    prefix = "assent"

    form_version = forms.CharField(label="Assent form version", max_length=40)
    given = _decision("Taking part", "The child agrees", "The child declines or withdraws")
