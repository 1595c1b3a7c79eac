"""One cast for all tests. Everyone acts through pages and the API."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client

from annotator.accounts.actions import create_user
from annotator.accounts.models import User
from annotator.accounts.tokens import issue_token
from annotator.jobs.models import Job, JobState
from annotator.jobs.running import run_job
from annotator.projects.actions import create_project, update_project
from annotator.projects.members import set_role
from tests.samples import from_jsonl, submission, to_jsonl


class Person:
    def __init__(self, user, slug):
        self.user, self.slug = user, slug
        self.program = Client(headers={"Authorization": f"Token {issue_token(user)}"})
        self.browser = Client()
        self.browser.force_login(user)

    def _url(self, path):
        return (
            f"/api/v1/{path}" if "assignments/" in path else f"/api/v1/projects/{self.slug}/{path}"
        )

    def get(self, path, **query):
        return self.program.get(self._url(path), query)

    def post(self, path, body=None):
        return self.program.post(self._url(path), body or {}, "application/json")

    def page(self, path="", **query):
        response = self.browser.get(f"/projects/{self.slug}/{path}", query)
        assert response.status_code == 200
        return response.text

    def next(self):
        response = self.post("next/")
        assert response.status_code in (200, 204)
        return response.json() if response.status_code == 200 else None

    def submit(self, task, body):
        return self.post(f"assignments/{task['id']}/submit/", body)

    def draft(self, task, body):
        url = self._url(f"assignments/{task['id']}/draft/")
        return self.program.put(url, body, "application/json")

    def reload(self, task):
        return self.get(f"assignments/{task['id']}/").json()

    def annotate(self, proposes=(), **quotes):
        task = self.next()
        response = self.submit(task, submission(proposes, task["paper"]["abstract"], **quotes))
        assert response.status_code == 200, response.text
        return task

    def next_to_review(self):
        response = self.post("review/next/")
        return response.json() if response.status_code == 200 else None

    def accept(self, review):
        token = review["consensus"]["token"]
        return self.post(f"review/{review['number']}/accept/", {"consensus": token})

    def judge_consensus(self, review, *verdicts):
        body = {"consensus": review["consensus"]["token"], "verdicts": list(verdicts)}
        return self.post(f"review/{review['number']}/", body)

    def judge(self, review, annotation=0, **verdicts):
        """Each verdict is a name, or the fields of one. Whatever is not named is accepted."""
        judged = review["annotations"][annotation]
        keys = ["proposes", *(answer["question"] for answer in judged["answers"]), *verdicts]
        entries = []
        for key in dict.fromkeys(keys):
            verdict = verdicts.get(key, "accepted")
            fields = {"verdict": verdict, "reason": "Why"} if isinstance(verdict, str) else verdict
            entries.append({"annotation": judged["id"], "question": key, **fields})
        return self.post(f"review/{review['number']}/", {"verdicts": entries})


class Team:
    def __init__(self, slug, **options):
        self.seat = create_project(None, slug, slug=slug, **options)
        self.project = self.seat.project
        self.manager = self.add("mona", "manager")
        if not self.project.solo:
            self.reviewer = self.add("ravi", "reviewer")
            self.ann, self.bob = self.add("ann"), self.add("bob")

    def add(self, name, role="worker"):
        user = User.objects.filter(username=name).first() or create_user(name)
        set_role(self.seat, user, role)
        return Person(user, self.project.slug)

    def set(self, **settings):
        update_project(self.seat, **settings)

    def set_aside(self, worker, action="set_aside"):
        reply = self.manager.post("checks/workers/", {"worker": worker, "action": action})
        assert reply.status_code == 204, reply.text

    def upload(self, content, name="papers.jsonl", validated=False):
        content = content if isinstance(content, bytes) else to_jsonl(content)
        fields = {"file": SimpleUploadedFile(name, content), "validated": validated}
        response = self.manager.program.post(self.manager._url("import/"), fields)
        assert response.status_code == 202, response.text
        return response.json()["id"]

    def job(self, job_id):
        return self.manager.get(f"jobs/{job_id}/").json()

    def load(self, content, name="papers.jsonl", validated=False):
        """Imports, and gives the report."""
        job_id = self.upload(content, name, validated)
        run_job(job_id)
        job = self.job(job_id)
        assert job["state"] == "done", job["error"]
        return job["result"]

    def download(self, **query):
        return b"".join(self.manager.get("export/", **query).streaming_content)

    def export(self, include="validated"):
        return from_jsonl(self.download(include=include))


def run_queued_jobs():
    for job_id in Job.objects.filter(state=JobState.QUEUED).values_list("pk", flat=True):
        run_job(job_id)


def all_at_once(actions):
    barrier = Barrier(len(actions))

    def run(action):
        barrier.wait()
        try:
            return action()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(actions)) as pool:
        return list(pool.map(run, actions))
