from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import filesizeformat

from annotator.web.errors import error_page

Handler = Callable[[HttpRequest], HttpResponse]


def refuse_unusable_requests(get_response: Handler) -> Handler:
    """Runs before anything reads the body, or hands the database a NUL that it cannot take."""

    def refuse(request: HttpRequest, status: int, message: str) -> HttpResponse:
        return error_page(request, status, "This request was refused", message)

    def middleware(request: HttpRequest) -> HttpResponse:
        if int(request.headers.get("Content-Length") or 0) > settings.MAX_UPLOAD_BYTES:
            limit = filesizeformat(settings.MAX_UPLOAD_BYTES)
            return refuse(request, 413, f"An upload may be at most {limit}. Gzip or split it.")
        if "%00" in request.get_full_path():
            return refuse(request, 400, "The address holds a NUL character.")
        return get_response(request)

    return middleware
