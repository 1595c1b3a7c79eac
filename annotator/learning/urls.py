from django.urls import path

from annotator.learning import api as api_views
from annotator.learning import views

pages = [
    path("models/", views.models_page, name="models"),
    path("models/<int:version>/", views.version_page, name="version"),
    path("models/<int:version>/pin/", views.pin),
    path("models/<int:version>/unpin/", views.unpin),
    path("jobs/<int:job_id>/cancel/", views.cancel, name="cancel_training"),
]
api = [
    path("models/", api_views.versions),
    path("models/<int:version>/pin/", api_views.pin),
    path("models/<int:version>/unpin/", api_views.unpin),
    path("train/", api_views.train),
    path("jobs/<int:job_id>/cancel/", api_views.cancel),
]
