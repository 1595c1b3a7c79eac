import re

from django import template
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

register = template.Library()


@register.filter
def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{pluralize(number)}"


@register.filter
def percent(share: float | None) -> str:
    return "–" if share is None else f"{share:.0%}"


@register.filter
def spaced(key: str) -> str:
    return key.replace("_", " ")


@register.filter
def marked_example(example: str) -> SafeString:
    """Highlights what a question's example holds in square brackets."""
    return mark_safe(re.sub(r"\[([^\[\]]*)\]", r"<mark>\1</mark>", escape(example)))


@register.simple_tag(takes_context=True)
def tab(context: template.RequestContext, label: str, *routes: str) -> SafeString:
    """A link to the first of a project's `routes`, marked as current on any of them."""
    url = reverse(routes[0], args=[context["seat"].project.slug])
    match = context.request.resolver_match
    if match and match.url_name in routes:
        return format_html('<a href="{}" aria-current="page">{}</a>', url, label)
    return format_html('<a href="{}">{}</a>', url, label)
