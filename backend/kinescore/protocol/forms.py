from django import forms


class FormFileForm(forms.Form):
    file = forms.FileField(
        label="Form file",
        help_text="A TOML file, with a name of your own. Download the present form for an example.",
        widget=forms.FileInput({"accept": ".toml,.txt"}),
    )


class ChoiceForm(forms.Form):
    form_id = forms.UUIDField(required=False)
