"""Reading a page as its user would."""

from html import unescape

from django.urls import reverse
from django.utils.html import strip_tags


def url(name, *arguments):
    return reverse(f"audits:{name}", args=arguments)


def text(response):
    assert response.status_code == 200
    body = response.content.decode().partition("<body>")[2]
    return " ".join(unescape(strip_tags(body)).split())


def answers(form):
    """What a browser would submit for a form that nobody touched."""
    values = {field.name: field.value() for field in form}
    return {
        name: value for name, value in values.items() if value is not None and value is not False
    }
