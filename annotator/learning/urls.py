from django.urls import path

from annotator.learning import api as api_views
from annotator.learning import views

pages = [path("models/", views.models_page, name="models")]
api = [path("models/", api_views.versions), path("train/", api_views.train)]
