from django.urls import URLPattern, path

from annotator.projects import views

pages = [path("dashboard/", views.guidelines, name="dashboard")]
api: list[URLPattern] = []
