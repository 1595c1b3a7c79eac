from django.urls import path

from annotator.questionnaires import api as api_views
from annotator.questionnaires import views
from annotator.questionnaires.lists import QUESTIONS, TYPES

pages = [
    path("questionnaire/", views.overview, name="questionnaire"),
    path("questionnaire/question/", views.edit_entry, {"entries": QUESTIONS}, name="question"),
    path("questionnaire/type/", views.edit_entry, {"entries": TYPES}, name="type"),
    path("questionnaire/replace/", views.replace_all, name="replace_questions"),
    path("questionnaire/download/", views.download, name="download_questions"),
]
api = [path("questionnaire/", api_views.questionnaire)]
