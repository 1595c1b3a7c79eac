from django.urls import path

from annotator.acceptance import api as api_views
from annotator.acceptance import score_views, views
from annotator.acceptance.models import AcceptanceVersion
from annotator.learning import views as learning

_OURS = {"kind": AcceptanceVersion}

pages = [
    path("acceptance/", views.model_page, name="acceptance"),
    path("acceptance/<int:version>/", views.version_page, name="acceptance_version"),
    path("acceptance/<int:version>/pin/", learning.pin, _OURS),
    path("acceptance/<int:version>/unpin/", learning.unpin, _OURS),
    path("papers/<int:number>/score/", score_views.paper_poll, name="paper_score"),
    path("drafts/", score_views.drafts_page, name="drafts"),
    path("drafts/<int:draft_id>/", score_views.draft_page, name="draft"),
    path("drafts/<int:draft_id>/delete/", score_views.delete, name="delete_draft"),
]
api = [
    path("acceptance/models/", api_views.versions),
    path("acceptance/models/<int:version>/pin/", api_views.pin),
    path("acceptance/models/<int:version>/unpin/", api_views.unpin),
    path("acceptance/train/", api_views.train),
    path("papers/<int:number>/score/", api_views.score),
    path("drafts/", api_views.drafts),
    path("drafts/<int:draft_id>/", api_views.draft),
]
