"""Turns refusals into replies that say what is wrong."""

import json
from typing import Any

from django.conf import settings
from django.core.exceptions import PermissionDenied, TooManyFilesSent
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from rest_framework.exceptions import ValidationError
from rest_framework.response import Response
from rest_framework.views import exception_handler

from annotator.errors import Conflict, Stopped
from modeling.errors import InvalidInput


def api_error(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, InvalidInput):
        return Response({"detail": str(error)}, 400)
    if isinstance(error, Conflict):
        return Response({"detail": str(error), "code": error.code}, 409)
    if isinstance(error, Stopped):
        return Response({"detail": str(error), "code": error.code}, 403)
    if isinstance(error, ValidationError):
        return Response({"detail": f"Invalid input: {json.dumps(error.detail)}"}, 400)
    return exception_handler(error, context)


def error_page(request: HttpRequest, status: int, heading: str, message: str) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": f"{heading}. {message}"}, status=status)
    return render(request, "error.html", {"heading": heading, "message": message}, status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    message = "To reach this server by another host name, set PAPERLIGHT_URL to its address."
    if isinstance(exception, TooManyFilesSent):
        message = f"Send at most {settings.DATA_UPLOAD_MAX_NUMBER_FILES} files, or a zip of them."
    return error_page(request, 400, "This request was refused", message)


def forbidden(request: HttpRequest, exception: PermissionDenied) -> HttpResponse:
    return error_page(request, 403, "Your role does not allow this", str(exception))


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    message = "The address does not exist, or it belongs to a project that you are not in."
    return error_page(request, 404, "Nothing here", message)


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    return error_page(request, 403, "This form has expired", "Go back, reload it and try again.")
