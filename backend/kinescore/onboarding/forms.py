from django import forms


class FirstAccountForm(forms.Form):
    name = forms.CharField(
        max_length=150, widget=forms.TextInput({"autocomplete": "name", "autofocus": True})
    )
    email = forms.EmailField(
        label="E-mail",
        max_length=254,
        help_text="You sign in with it. Nothing is sent to it.",
        widget=forms.EmailInput({"autocomplete": "email"}),
    )
    password = forms.CharField(
        strip=False,
        help_text="At least 10 characters. A few unrelated words work well.",
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
