"""Turns refusals into replies that say what is wrong."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from rest_framework.response import Response
from rest_framework.views import exception_handler

from annotator.errors import Conflict
from modeling.errors import InvalidInput


def api_error(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, InvalidInput | Conflict):
        return Response({"detail": str(error)}, 409 if isinstance(error, Conflict) else 400)
    return exception_handler(error, context)


def error_page(request: HttpRequest, status: int, heading: str, message: str) -> HttpResponse:
    return render(request, "error.html", {"heading": heading, "message": message}, status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    message = "To reach this server by another host name, set PAPERLIGHT_URL to its address."
    return error_page(request, 400, "This request was refused", message)


def forbidden(request: HttpRequest, exception: PermissionDenied) -> HttpResponse:
    return error_page(request, 403, "Your role does not allow this", str(exception))


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    message = "The page does not exist, or it belongs to a project that you are not in."
    return error_page(request, 404, "Nothing here", message)


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    return error_page(request, 403, "This form has expired", "Go back, reload it and try again.")
