from django.urls import path

from annotator.sources import api as api_views
from annotator.sources import views

pages = [
    path("decisions/", views.decisions_page, name="decisions"),
    path("crawls/", views.crawls_page, name="crawls"),
    path("crawls/<int:crawl_id>/", views.crawl_page, name="crawl"),
    path("crawls/<int:crawl_id>/stop/", views.stop, name="stop_crawl"),
]
api = [
    path("decisions/", api_views.decisions),
    path("crawls/", api_views.crawls),
    path("crawls/openreview/", api_views.openreview),
    path("crawls/<int:crawl_id>/", api_views.crawl),
    path("crawls/<int:crawl_id>/stop/", api_views.stop),
    path("crawls/<int:crawl_id>/resume/", api_views.resume),
]
