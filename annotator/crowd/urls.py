from django.urls import path

from annotator.crowd import api as api_views
from annotator.crowd import views

pages = [
    path("checks/", views.checks_page, name="checks"),
    path("checks/papers/", views.papers_page, name="check_papers"),
    path("checks/papers/<int:number>/", views.mark_paper, name="mark_paper"),
    path("checks/worker/", views.worker_page, name="checked_worker"),
    path("checks/attempts/<int:attempt_id>/", views.attempt_page, name="attempt"),
]
api = [
    path("standing/", api_views.standing),
    path("checks/", api_views.checks),
    path("checks/papers/", api_views.mark),
    path("checks/workers/", api_views.workers),
]
