from django import forms


class HeightForm(forms.Form):
    height_cm = forms.FloatField(
        label="Height in cm",
        required=False,
        help_text="On the day of the session. It gives the 3D skeleton its true size.",
        widget=forms.NumberInput({"autofocus": True}),
    )


class ScoreAgainForm(forms.Form):
    shown = forms.CharField(widget=forms.HiddenInput)
