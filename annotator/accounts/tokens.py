"""API tokens and invitation links are stored as digests, so a copied database opens nothing."""

import hashlib
import secrets

from drf_spectacular.authentication import TokenScheme
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from annotator.accounts.models import ApiToken, User


def new_secret() -> str:
    return secrets.token_hex(20)


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def issue_token(user: User) -> str:
    secret = new_secret()
    ApiToken.objects.create(digest=digest(secret), user=user)
    return secret


class HashedTokenAuthentication(TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        try:
            return User.objects.get(tokens__digest=digest(key)), None
        except User.DoesNotExist:
            raise AuthenticationFailed("Unknown token. Make one on your account page.") from None


class HashedTokenScheme(TokenScheme):  # type: ignore[no-untyped-call]
    target_class = "annotator.accounts.tokens.HashedTokenAuthentication"
