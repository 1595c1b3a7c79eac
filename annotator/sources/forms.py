import re

from django import forms
from django.core.exceptions import ValidationError
from django.utils import timezone

from crawler.openreview.years import FIRST_YEAR

_YEARS = re.compile(r"([0-9]{4})(?:[-–]([0-9]{4}))?")
# A browser would otherwise offer the password of Paperlight, and so send it to OpenReview.
_NOT_OURS = {"autocomplete": "new-password"}


class CrawlForm(forms.Form):
    years = forms.CharField(
        max_length=200, help_text=f"From {FIRST_YEAR} on, such as 2024 or 2017-2022, 2025."
    )
    pdfs = forms.BooleanField(
        label="Fetch the PDFs too, for full text",
        required=False,
        help_text="OpenReview has allowed as few as 36 an hour, so a year can take days."
        " Abstracts and decisions come first, and the crawl goes on by itself.",
    )

    def clean_years(self) -> list[int]:
        last = timezone.now().year + 1  # Submissions open in the autumn before.
        years: set[int] = set()
        for part in re.split(r"[,\s]+", re.sub(r" *([-–]) *", r"\1", self.cleaned_data["years"])):
            match = _YEARS.fullmatch(part)
            first, end = (int(match[1]), int(match[2] or match[1])) if match else (0, 0)
            if not FIRST_YEAR <= first <= end <= last:
                raise ValidationError(
                    f"Give years from {FIRST_YEAR} to {last}, such as 2024 or 2017-2022, 2025."
                )
            years.update(range(first, end + 1))
        return sorted(years)


class LoginForm(forms.Form):
    username = forms.CharField(
        label="OpenReview username",
        required=False,
        max_length=300,
        widget=forms.TextInput({"autocomplete": "off"}),
    )
    password = forms.CharField(
        label="OpenReview password",
        required=False,
        max_length=1000,
        strip=False,
        widget=forms.PasswordInput(_NOT_OURS),
        help_text="It is sent to OpenReview once, and is not kept.",
    )
    token = forms.CharField(
        label="Or a token",
        required=False,
        max_length=8000,
        widget=forms.PasswordInput(_NOT_OURS),
        help_text="It is kept encrypted while the crawl is under way.",
    )
    pending = forms.CharField(required=False, max_length=20000)
    code = forms.CharField(
        label="Code",
        required=False,
        max_length=100,
        widget=forms.PasswordInput({"autocomplete": "one-time-code", "autofocus": True}),
    )

    def first_step(self) -> list[forms.BoundField]:
        return [self[name] for name in ("username", "password", "token")]

    def second_step(self) -> list[forms.BoundField]:
        return [self["code"]]
