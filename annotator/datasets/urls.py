from django.urls import path

from annotator.datasets import api as api_views
from annotator.datasets import views

pages = [
    path("export/", views.export_page, name="export"),
    path("exports/<int:export_id>/", views.export_report, name="export_report"),
    path("exports/<int:export_id>/file/", views.export_file, name="export_file"),
    path("statistics/", views.statistics_page, name="statistics"),
]
api = [
    path("export/", api_views.export),
    path("exports/", api_views.exports),
    path("exports/<int:export_id>/file/", api_views.export_file),
    path("statistics/", api_views.statistics),
]
