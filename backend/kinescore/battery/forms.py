from django import forms

from kinescore.battery.models import Mark


class MarkForm(forms.Form):
    reason = forms.ChoiceField(
        label="What happened",
        widget=forms.RadioSelect,
        choices=[
            (Mark.Reason.REFUSED, "Refused: the child wouldn't do it"),
            (Mark.Reason.NOT_GIVEN, "Not given: the child wasn't asked to do it"),
            (Mark.Reason.NONE, "Neither: take the mark away"),
        ],
    )
    note = forms.CharField(
        required=False,
        max_length=500,
        widget=forms.Textarea({"rows": 2}),
        help_text="Only leads and examiners see it. It isn't exported.",
    )
