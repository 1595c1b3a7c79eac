from django.urls import path

from annotator.datasets import api as api_views
from annotator.datasets import views
from annotator.datasets.releases import api as releases_api
from annotator.datasets.releases import views as releases

pages = [
    path("export/", views.export_page, name="export"),
    path("exports/<int:export_id>/", views.export_report, name="export_report"),
    path("exports/<int:export_id>/file/", views.export_file, name="export_file"),
    path("releases/", releases.releases_page, name="releases"),
    path("releases/<str:release_name>/", releases.release_page, name="release"),
    path("releases/<str:release_name>/file/", releases.release_file, name="release_file"),
    path("releases/<str:release_name>/act/", releases.act_on_release, name="act_on_release"),
    path("statistics/", views.statistics_page, name="statistics"),
]
api = [
    path("export/", api_views.export),
    path("exports/", api_views.exports),
    path("exports/<int:export_id>/file/", api_views.export_file),
    path("releases/", releases_api.releases),
    path("releases/<str:release_name>/", releases_api.release),
    path("releases/<str:release_name>/file/", releases_api.release_file),
    path("releases/<str:release_name>/verify/", releases_api.verify),
    path("releases/<str:release_name>/cancel/", releases_api.cancel),
    path("statistics/", api_views.statistics),
]
