from django.urls import URLPattern, path

from annotator.projects import views

pages = [path("questionnaire/", views.guidelines, name="questionnaire")]
api: list[URLPattern] = []
