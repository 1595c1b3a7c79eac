from django.contrib.auth import views as auth
from django.urls import URLPattern, URLResolver, include, path, reverse_lazy
from drf_spectacular.views import SpectacularJSONAPIView

from annotator.acceptance import urls as acceptance_urls
from annotator.accounts import views as accounts
from annotator.annotation import api as annotation_api
from annotator.annotation import views as annotation
from annotator.crowd import urls as crowd_urls
from annotator.dashboard import urls as dashboard_urls
from annotator.datasets import urls as datasets_urls
from annotator.forecasts import api as forecasts_api
from annotator.forecasts import views as forecasts
from annotator.jobs import api as jobs_api
from annotator.learning import urls as learning_urls
from annotator.papers import api as papers_api
from annotator.papers import views as papers
from annotator.projects import api as projects_api
from annotator.projects import member_views as members
from annotator.projects import views as projects
from annotator.questionnaires import urls as questionnaire_urls
from annotator.review import urls as review_urls
from annotator.sources import urls as sources_urls
from annotator.studies import urls as studies_urls

_project_pages = [
    path("", projects.overview, name="project"),
    path("guidelines/", projects.guidelines, name="guidelines"),
    path("settings/", projects.project_settings, name="settings"),
    path("delete/", projects.delete, name="delete_project"),
    path("people/", members.people, name="people"),
    path("people/change/", members.change_member, name="change_member"),
    path("invitations/<int:invitation_id>/revoke/", members.revoke_invitation, name="revoke"),
    path("papers/", papers.paper_list, name="papers"),
    path("papers/<int:number>/", papers.paper_page, name="paper"),
    path("import/", papers.import_page, name="import"),
    path("import/<int:job_id>/", papers.import_report, name="import_report"),
    path("label-studio-config/", papers.label_studio_config, name="label_studio_config"),
    path("annotate/", annotation.annotate, name="annotate"),
    path("work/", annotation.my_work, name="my_work"),
    path("work/<int:assignment_id>/", annotation.annotate, name="own_assignment"),
    path("forecasts/", forecasts.forecasts_page, name="forecasts"),
    *acceptance_urls.pages,
    *crowd_urls.pages,
    *dashboard_urls.pages,
    *datasets_urls.pages,
    *learning_urls.pages,
    *questionnaire_urls.pages,
    *review_urls.pages,
    *sources_urls.pages,
    *studies_urls.pages,
]

_project_api = [
    path("", projects_api.project),
    path("import/", papers_api.import_papers),
    path("import/<int:job_id>/", papers_api.map_labels),
    path("label-studio-config/", papers_api.label_studio_config),
    path("papers/", papers_api.papers),
    path("papers/<int:number>/", papers_api.paper),
    path("next/", annotation_api.next_assignment),
    path("jobs/<int:job_id>/", jobs_api.job),
    path("forecasts/", forecasts_api.forecasts),
    *acceptance_urls.api,
    *crowd_urls.api,
    *dashboard_urls.api,
    *datasets_urls.api,
    *learning_urls.api,
    *questionnaire_urls.api,
    *review_urls.api,
    *sources_urls.api,
    *studies_urls.api,
]

_api: list[URLPattern | URLResolver] = [
    path("schema/", SpectacularJSONAPIView.as_view(), name="schema"),
    path("projects/", projects_api.projects),
    path("projects/<slug:slug>/", include(_project_api)),
    path("assignments/<int:assignment_id>/", annotation_api.assignment),
    path("assignments/<int:assignment_id>/suggestions/", annotation_api.suggestions),
    path("assignments/<int:assignment_id>/draft/", annotation_api.draft),
    path("assignments/<int:assignment_id>/submit/", annotation_api.submit),
    path("assignments/<int:assignment_id>/skip/", annotation_api.skip),
]

_set_password = auth.PasswordResetConfirmView.as_view(
    template_name="accounts/set_password.html",
    post_reset_login=True,
    success_url=reverse_lazy("home"),
)

urlpatterns = [
    path("api/v1/", include(_api)),
    path("", projects.home, name="home"),
    path("new/", projects.new_project, name="new_project"),
    path("sample/", projects.sample_project, name="sample_project"),
    path("projects/<slug:slug>/", include(_project_pages)),
    path("sign-in/", accounts.sign_in, name="sign_in"),
    path("sign-out/", auth.LogoutView.as_view(), name="sign_out"),
    path("account/", accounts.account, name="account"),
    path("setup/<str:secret>/", accounts.set_up_owner, name="set_up_owner"),
    path("join/<str:secret>/", members.join, name="join"),
    *studies_urls.for_participants,
    path("password/<uidb64>/<token>/", _set_password, name="set_password"),
]

handler400 = "annotator.web.errors.bad_request"
handler403 = "annotator.web.errors.forbidden"
handler404 = "annotator.web.errors.not_found"
