from django import forms
from django.utils import timezone

from kinescore.core.forms import DateInput


class SessionForm(forms.Form):
    date = forms.DateField(label="Session date", initial=timezone.localdate, widget=DateInput)
