from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.forms import BaseForm
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest

from modeling.errors import InvalidInput


class FormRenderer(TemplatesSetting):
    form_template_name = "forms/form.html"


def posted(request: HttpRequest) -> dict[str, Any]:
    """Arguments that bind a form on POST and leave it blank on GET."""
    return {"data": request.POST, "files": request.FILES} if request.method == "POST" else {}


@contextmanager
def errors_shown_on(form: BaseForm, field: str | None = None) -> Iterator[None]:
    try:
        yield
    except InvalidInput as error:
        form.add_error(field, str(error))


def cleaned(form: BaseForm) -> dict[str, Any]:
    """For API calls that take the same fields as a page."""
    if not form.is_valid():
        faults = (f"{name}: {' '.join(map(str, texts))}" for name, texts in form.errors.items())
        raise InvalidInput(" ".join(faults))
    return form.cleaned_data
