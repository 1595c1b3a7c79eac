from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm
from django.contrib.auth.views import LoginView
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from annotator.accounts.actions import (
    create_user,
    is_owner_setup_path,
    owner_setup_path,
    signed_in_user,
)
from annotator.accounts.forms import NewAccountForm
from annotator.accounts.tokens import issue_token
from annotator.web.errors import error_page
from annotator.web.forms import errors_shown_on, posted

sign_in = LoginView.as_view(
    template_name="accounts/sign_in.html",
    extra_context={"has_no_owner": lambda: owner_setup_path() is not None},
)


@login_not_required
def set_up_owner(request: HttpRequest, secret: str) -> HttpResponse:
    if not is_owner_setup_path(request.path):
        message = "It works once, to make the owner's account. If that is done, sign in."
        return error_page(request, 404, "This link is used up or wrong", message)
    form = NewAccountForm(**posted(request))
    if form.is_valid():
        with errors_shown_on(form, "username"):
            name, password = form.cleaned_data["username"], form.cleaned_data["password"]
            login(request, create_user(name, password, is_owner=True))
            return redirect("home")
    return render(request, "accounts/set_up.html", {"form": form})


@never_cache
def account(request: HttpRequest) -> HttpResponse:
    user, action = signed_in_user(request), request.POST.get("action")
    form = PasswordChangeForm(user, request.POST if action == "password" else None)
    form.fields["old_password"].widget.attrs.pop("autofocus")
    token = None
    if action in ("token", "revoke"):
        with transaction.atomic():
            user.tokens.all().delete()
            token = issue_token(user) if action == "token" else None
    elif form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, "Your password is changed.")
        return redirect("account")
    context = {"form": form, "token": token, "has_token": user.tokens.exists()}
    return render(request, "accounts/account.html", context)
