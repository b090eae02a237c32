"""Submits a page's form with what a browser would send, far quicker than one."""

from collections import defaultdict
from html.parser import HTMLParser


class Fields(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.values, self.open = defaultdict(list), None
        self.feed(page.text)

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        name, kind = attrs.get("name"), attrs.get("type")
        if tag in ("select", "textarea") and "disabled" not in attrs:
            self.open = tag, name
            self.values[name].append(None if tag == "select" else "")
        elif tag == "option" and self.open:
            if "selected" in attrs or self.values[self.open[1]][-1] is None:
                self.values[self.open[1]][-1] = attrs["value"]
        elif tag == "input" and name and "disabled" not in attrs and kind not in ("submit", "file"):
            if kind not in ("checkbox", "radio"):
                self.values[name].append(attrs.get("value", ""))
            elif "checked" in attrs:
                self.values[name].append(attrs.get("value", "on"))

    def handle_data(self, data):
        if self.open and self.open[0] == "textarea":
            self.values[self.open[1]][-1] += data.removeprefix("\n").replace("\n", "\r\n")

    def handle_endtag(self, tag):
        if tag in ("select", "textarea"):
            self.open = None


def send(client, address, **edits):
    return client.post(address, Fields(client.get(address)).values | edits)


def save(client, address, **edits):
    """Submit a form that must be accepted."""
    reply = send(client, address, **edits)
    assert reply.status_code == 302, reply.context.get("errors") or reply.context["form"].errors
    return reply
