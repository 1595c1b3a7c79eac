from django.urls import path

from annotator.datasets import api as api_views
from annotator.datasets import views

pages = [
    path("export/", views.export_page, name="export"),
    path("statistics/", views.statistics_page, name="statistics"),
]
api = [path("export/", api_views.export), path("statistics/", api_views.statistics)]
