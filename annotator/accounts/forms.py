from django import forms
from django.contrib.auth.password_validation import validate_password


class NewAccountForm(forms.Form):
    username = forms.CharField(
        label="Name",
        max_length=150,
        help_text="One word, such as ada.l. It appears beside your answers in exports.",
        widget=forms.TextInput({"autocomplete": "username", "autofocus": True}),
    )
    password = forms.CharField(
        strip=False,
        validators=[validate_password],
        help_text="At least 8 characters.",
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
