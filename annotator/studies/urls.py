from django.urls import path

from annotator.studies import api as api_views
from annotator.studies import participant_views, views

_STUDY = "studies/<int:study_id>/"
_PARTICIPANT = _STUDY + "participants/<int:participant_id>/"

pages = [
    path("studies/", views.studies, name="studies"),
    path("studies/new/", views.edit, name="new_study"),
    path(_STUDY, views.study, name="study"),
    path(_STUDY + "edit/", views.edit, name="edit_study"),
    path(_STUDY + "participants.csv", views.payments, name="study_payments"),
    path(_PARTICIPANT, views.participant, name="participant"),
]
api = [
    path("studies/", api_views.studies),
    path(_STUDY, api_views.study),
    path(_STUDY + "participants/", api_views.participants),
    path(_STUDY + "participants.csv", api_views.payments),
    path(_PARTICIPANT, api_views.participant),
    path(_PARTICIPANT + "reset/", api_views.reset),
    path(_PARTICIPANT + "release/", api_views.release),
]
for_participants = [
    path("study/", participant_views.participation, name="participation"),
    path("study/<str:secret>/", participant_views.enter, name="enter_study"),
    path(
        "resume/<int:participant_id>/<str:secret>/", participant_views.resume, name="resume_study"
    ),
]
