from django.urls import path

from annotator.dashboard import api as api_views
from annotator.dashboard import views

pages = [path("dashboard/", views.dashboard_page, name="dashboard")]
api = [
    path("dashboard/", api_views.dashboard),
    path("dashboard/census/", api_views.census),
    path("dashboard/curve/", api_views.curve),
]
