from django.urls import path

from annotator.review import api as api_views
from annotator.review import bulk_api, views

pages = [
    path("review/", views.review, name="review"),
    path("review/<int:number>/", views.review, name="review_paper"),
    path("review/bulk/", views.bulk_accept, name="bulk_accept"),
    path("review/bulk/<int:batch_id>/undo/", views.undo_batch, name="undo_batch"),
    path("review/bulk/<int:batch_id>/audit/", views.audit_more, name="audit_more"),
]
api = [
    path("review/next/", api_views.next_paper),
    path("review/<int:number>/", api_views.review),
    path("review/<int:number>/accept/", api_views.accept),
    path("review/bulk/", bulk_api.bulk),
    path("review/bulk/<int:batch_id>/undo/", bulk_api.undo),
    path("review/bulk/<int:batch_id>/audit/", bulk_api.audit),
]
