"""Making accounts. There is no open sign-up: each needs a link or the command line."""

from typing import cast

from django.contrib.auth.tokens import default_token_generator
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.http import urlsafe_base64_encode

from annotator.accounts.models import User
from modeling.errors import InvalidInput


def signed_in_user(request: HttpRequest) -> User:
    """Middleware and the API's permission class have already turned visitors away."""
    return cast(User, request.user)


def create_user(name: str, password: str | None = None, **flags: bool) -> User:
    """Without a password, the account works by API token until one is set."""
    user = User(username=User.normalize_username(name), **flags)
    user.set_password(password)
    try:
        user.clean_fields()
    except ValidationError:
        raise InvalidInput(
            f"{name!r:.80} cannot be a name. Use up to 150 letters, digits and . _ - + @."
        ) from None
    if User.objects.named(user.username).exists():
        raise InvalidInput(f"The name {name} is taken. Choose another.")
    user.save()
    return user


def owner_setup_path() -> str | None:
    """The link that makes the owner's account, for as long as there is no owner."""
    if User.objects.filter(is_owner=True).exists():
        return None
    secret = salted_hmac("paperlight.owner", "setup", algorithm="sha256").hexdigest()[:40]
    return reverse("set_up_owner", args=[secret])


def is_owner_setup_path(path: str) -> bool:
    expected = owner_setup_path()
    return expected is not None and constant_time_compare(path, expected)


def set_password_path(user: User) -> str:
    user_id = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("set_password", args=[user_id, default_token_generator.make_token(user)])
