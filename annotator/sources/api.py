from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.jobs.api import JobSerializer
from annotator.projects.access import take_seat
from annotator.projects.models import Role
from annotator.sources.crawling import resume_crawl, start_crawl, stop_crawl
from annotator.sources.decisions import count_by_year
from annotator.sources.forms import CrawlForm, LoginForm
from annotator.sources.logins import CodeNeeded, Login
from annotator.sources.models import Crawl
from annotator.sources.openreview import progress_of
from annotator.sources.report import CrawlReport
from annotator.sources.views import CRAWLS_SHOWN, find_crawl
from annotator.web.forms import cleaned
from annotator.web.json import body


class CrawlSerializer(serializers.ModelSerializer[Crawl]):
    progress = serializers.SerializerMethodField()
    step = serializers.SerializerMethodField()
    report = serializers.SerializerMethodField()
    job = JobSerializer(allow_null=True, help_text="Its last turn. Each is a job of its own.")

    class Meta:
        model = Crawl
        fields = [
            *("id", "years", "pdfs", "state", "reason", "resume_at"),
            *("progress", "step", "report", "job"),
        ]

    def get_progress(self, crawl: Crawl) -> float:
        return progress_of(crawl)[0]

    def get_step(self, crawl: Crawl) -> str:
        return progress_of(crawl)[1]

    def get_report(self, crawl: Crawl) -> dict[str, Any]:
        return asdict(CrawlReport.of(crawl))


class LoginSerializer(serializers.Serializer[Any]):
    """Describes LoginForm for the schema."""

    username = serializers.CharField(required=False)
    password = serializers.CharField(required=False)
    token = serializers.CharField(required=False)
    pending = serializers.CharField(required=False, help_text="From a `two_factor` reply.")
    code = serializers.CharField(required=False, help_text="With `pending`.")


class StartSerializer(LoginSerializer):
    years = serializers.CharField(help_text='Such as "2017-2022, 2025", or a list of years.')
    pdfs = serializers.BooleanField(default=False)


@extend_schema(operation_id="count_decisions", responses=OpenApiTypes.OBJECT)
@api_view(["GET"])
def decisions(request: Request, slug: str) -> Response:
    """Papers by year and decision, as `{years, total}`."""
    return Response(asdict(count_by_year(take_seat(request, slug, Role.REVIEWER).project)))


@extend_schema(operation_id="list_crawls", responses=CrawlSerializer(many=True))
@api_view(["GET"])
def crawls(request: Request, slug: str) -> Response:
    """The latest crawls, newest first."""
    found = take_seat(request, slug, Role.MANAGER).project.crawls.select_related("job")
    return Response(CrawlSerializer(found.order_by("-pk")[:CRAWLS_SHOWN], many=True).data)


@extend_schema(
    operation_id="crawl_openreview", request=StartSerializer, responses={202: CrawlSerializer}
)
@api_view(["POST"])
def openreview(request: Request, slug: str) -> Response:
    """Starts a crawl of ICLR. Without a login, the server's own account is used."""
    seat, data = take_seat(request, slug, Role.MANAGER), body(request)
    if isinstance(years := data.get("years"), list):
        data = data | {"years": " ".join(map(str, years))}
    wanted = cleaned(CrawlForm(data))
    return _with_login(request, lambda login: start_crawl(seat, **wanted, login=login))


@extend_schema(operation_id="get_crawl", responses=CrawlSerializer)
@api_view(["GET"])
def crawl(request: Request, slug: str, crawl_id: int) -> Response:
    """It goes on by itself while its `state` is `running` or `waiting`."""
    return Response(CrawlSerializer(find_crawl(request, slug, crawl_id)[1]).data)


@extend_schema(operation_id="stop_crawl", request=None, responses=CrawlSerializer)
@api_view(["POST"])
def stop(request: Request, slug: str, crawl_id: int) -> Response:
    """What it has stored stays. 409 if it is finished."""
    seat, found = find_crawl(request, slug, crawl_id)
    stop_crawl(seat, found)
    return Response(CrawlSerializer(found).data)


@extend_schema(
    operation_id="resume_crawl", request=LoginSerializer, responses={202: CrawlSerializer}
)
@api_view(["POST"])
def resume(request: Request, slug: str, crawl_id: int) -> Response:
    """Goes on where it stopped, with a new login. 409 if it is finished."""
    seat, found = find_crawl(request, slug, crawl_id)
    return _with_login(request, lambda login: resume_crawl(seat, found, login))


def _with_login(request: Request, act: Callable[[Login], Crawl]) -> Response:
    try:
        return Response(CrawlSerializer(act(Login(**cleaned(LoginForm(body(request)))))).data, 202)
    except CodeNeeded as step:
        return Response({"detail": str(step), "code": "two_factor", "pending": step.pending}, 400)
