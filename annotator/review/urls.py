from django.urls import path

from annotator.review import api as api_views
from annotator.review import views

pages = [
    path("review/", views.review, name="review"),
    path("review/<int:number>/", views.review, name="review_paper"),
]
api = [path("review/next/", api_views.next_paper), path("review/<int:number>/", api_views.review)]
