"""A stand-in for both hosts of OpenReview, on the loopback.

Its notes are invented, in the shapes of recorded replies. No recording shows `directReplies`, a
list of edits, the second step of a login or the 403 challenge: those follow the official client.
"""

import json
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qsl, urlsplit

USERNAME, PASSWORD, CODE = "mona@example.org", "wren's secret 7", "246810"
PUBLIC = ["everyone"]
SUBMITTED_AT, REVIEWED_AT = 1_000_000, 2_000_000


def error(status, name, message="Refused", headers=None, **details):
    body = {"name": name, "message": message, "status": status, "details": details}
    return status, headers or {}, body


CHALLENGE_PAGE = (200, {"Content-Type": "text/html"}, b"<!DOCTYPE html><title>One moment</title>")
CHALLENGE_ERROR = error(403, "ChallengeRequiredError")
HANG_UP = (0, {}, b"")


def venue_id(year):
    return f"ICLR.cc/{year}/{'conference' if year == 2017 else 'Conference'}"


def note(year, key, invitation, content, **fields):
    invitation = f"{venue_id(year)}/{invitation}"
    if year < 2024:
        shape = {"invitation": invitation, "content": content}
    else:
        wrapped = {k: v if isinstance(v, dict) else {"value": v} for k, v in content.items()}
        shape = {"invitations": [invitation], "content": wrapped}
    return {"id": key, "readers": PUBLIC, "tcdate": SUBMITTED_AT, "ddate": None, **shape, **fields}


def decision(year, wording, **fields):
    invitation, name = {
        2017: ("-/paper7/acceptance", "decision"),
        2018: ("-/Acceptance_Decision", "decision"),
        2019: ("-/Paper7/Meta_Review", "recommendation"),
    }.get(year, (f"{'Paper' if year < 2024 else 'Submission'}7/-/Decision", "decision"))
    return note(year, "ruling", invitation, {name: wording}, **fields)


def review(year):
    return note(year, "review", "Paper7/-/Official_Review", {"rating": "6"}, tcdate=REVIEWED_AT)


def submission(year, key, said=None, *, listing=None, status=None, replies=(), **content):
    """`status` is the end of the venue id on API v2."""
    usual = "submission" if year == 2017 else "Blind_Submission" if year < 2024 else "Submission"
    if status is None and year >= 2024:
        status = "/Submission" if not said else "/Rejected_Submission" if said == "Reject" else ""
    content = {
        "title": f"Paper {key}",
        "abstract": f"We propose Lark, a parser. It is study {key}.",
        "authors": ["Ada Finch"],
        "authorids": ["ada@example.org"],
        "pdf": "/pdf/latest.pdf",
        "venueid": venue_id(year) + (status or ""),
    } | content
    replies = [*replies, decision(year, said)] if said else list(replies)
    details = {"directReplies": replies}
    return note(year, key, f"-/{listing or usual}", content, forum=key, details=details)


def revision(year, key, at, **fields):
    made = note(year, key, "-/Revision", {"pdf": f"/pdf/{key}.pdf"}, tcdate=at, **fields)
    return made if year < 2024 else {"note": {"content": made.pop("content")}, **made}


class OpenReview(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.notes = {}
        self.revisions = {}  # By the id of their note.
        self.files = {}  # By id and name.
        self.tokens = {"ready.token"}
        self.second_factors = []
        self.requests = []  # (path, query)
        self._faults = {}
        Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()

    def add(self, *notes):
        self.notes |= {each["id"]: each for each in notes}

    def fail(self, path, *replies):
        """The next requests for `path` get these. None lets one through; a function is called."""
        self._faults.setdefault(path, deque()).extend(replies)

    def asked(self, path):
        return [query for asked, query in self.requests if asked == path]

    def answer(self, host, path, query, token):
        self.requests.append((path, query))
        fault = self._faults[path].popleft() if self._faults.get(path) else None
        if fault := fault() if callable(fault) else fault:
            return fault
        if path.startswith(("/login", "/mfa/")):
            return self._log_in(path, query)
        if token not in self.tokens:
            return CHALLENGE_PAGE
        if path == "/notes":
            return self._list(host, query)
        if (host, path) == ("v1", "/references"):
            return 200, {}, {"references": self.revisions.get(query["referent"], [])}
        if (host, path) == ("v2", "/notes/edits"):
            return 200, {}, {"edits": self.revisions.get(query["note.id"], [])}
        if data := self.files.get((query.get("id"), query.get("name", "pdf"))):
            return 200, {"Content-Type": "application/pdf"}, data
        return error(404, "NotFoundError", "No such file")

    def _log_in(self, path, body):
        if path == "/login":
            if (body["id"], body["password"]) != (USERNAME, PASSWORD):
                return error(400, "Error", f"{body['password']} is wrong for {body['id']}")
            if self.second_factors:
                pending = {"mfaPendingToken": "half.way", "mfaMethods": self.second_factors}
                return 200, {}, {"mfaPending": True, **pending}
        elif body["mfaPendingToken"] != "half.way" or body["method"] not in self.second_factors:
            return error(400, "Error")
        elif path == "/mfa/challenge":
            return 200, {}, {}
        elif body["code"] != CODE:
            return error(400, "Error", "Wrong code")
        self.tokens.add(token := f"issued.token.{len(self.requests)}")
        return 200, {}, {"token": token}

    def _list(self, host, query):
        if int(query.get("limit", 0)) > 1000:
            return error(400, "ValidationError", "limit must be <= 1000")
        found = [
            each if query.get("details") == "directReplies" else each | {"details": {}}
            for key, each in sorted(self.notes.items())
            if ("invitations" in each) == (host == "v2")
            and (
                key == query.get("id")
                or query.get("invitation") in each.get("invitations", [each.get("invitation")])
            )
        ]
        page = [each for each in found if each["id"] > query.get("after", "")]
        count = {"count": len(found)} if host == "v1" or query.get("count") == "true" else {}
        return 200, {}, {"notes": page[: int(query.get("limit", 1000))], **count}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        _, host, path = url.path.split("/", 2)
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        query = json.loads(sent) if sent else dict(parse_qsl(url.query))
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        status, headers, body = self.server.answer(host, f"/{path}", query, token)
        if not status:
            return
        if not isinstance(body, bytes):
            headers, body = (
                {"Content-Type": "application/json"} | headers,
                json.dumps(body).encode(),
            )
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *arguments):
        pass
