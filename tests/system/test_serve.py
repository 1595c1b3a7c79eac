import os
import re
import signal
import subprocess
import sys
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest
from playwright.sync_api import expect

from tests.samples import TEXT, papers, submission, to_jsonl
from tests.system.desk import sign_up
from tests.system.installation import wait_until


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True)
    return bool(state.stdout.strip()) and not state.stdout.startswith("Z")


def test_it_is_safe_as_it_comes(fresh):
    fresh.start()
    home = fresh.folder / "home"
    assert "http://127.0.0.1:" in fresh.log
    assert (home.stat().st_mode | (home / "secret_key").stat().st_mode) & 0o077 == 0
    with urlopen(fresh.url) as response:
        assert "/sign-in/" in response.url
        assert "default-src 'self'" in response.headers["Content-Security-Policy"]
    with pytest.raises(HTTPError, match="400") as refusal:
        urlopen(Request(fresh.url, headers={"Host": "elsewhere.example"}))
    assert b"Traceback" not in refusal.value.read()
    second = fresh.run("serve", "--port", fresh.port, fails=True)
    assert re.fullmatch(r".*Cannot listen on .* Try --port\.\n", second)


def test_the_web_process_never_imports_torch(fresh):
    check = (
        "import annotator.wsgi, sys; print(sorted({'torch', 'annotator.urls'} & {*sys.modules}))"
    )
    environment = fresh.environment | {"DJANGO_SETTINGS_MODULE": "annotator.settings"}
    output = subprocess.check_output([sys.executable, "-c", check], env=environment, text=True)
    assert output == "['annotator.urls']\n"


def test_stopping_ends_every_process_and_the_training_goes_on_at_the_next_start(fresh):
    labels = submission(problem="Parsers fail")
    records = [{"abstract": f"{TEXT} Paper {n}.", **labels} for n in range(20)]
    slug = fresh.new_project(records)
    token, _ = fresh.add_user(slug, "mona", "manager")
    fresh.start()
    job_id = fresh.call(token, f"projects/{slug}/train/", {"model": "fasttext-crf"})["id"]
    job = f"projects/{slug}/jobs/{job_id}/"
    wait_until(lambda: fresh.call(token, job)["state"] == "running")
    children = fresh.children()
    fresh.stop(signal.SIGINT)
    assert (fresh.process.returncode, len(children)) == (0, 4)
    assert not any(map(is_running, children))
    assert not (fresh.folder / "home/models").exists()
    fresh.start()
    wait_until(lambda: fresh.call(token, job)["state"] == "done")
    assert len(fresh.call(token, f"projects/{slug}/models/")) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux ends children with their parent")
def test_killing_it_leaves_nothing_behind(fresh):
    children = fresh.start().children()
    fresh.stop(signal.SIGKILL)
    assert wait_until(lambda: not any(map(is_running, children)))


def test_an_upload_with_no_worker_alive_says_so_and_arrives_once_later(fresh, new_page):
    slug, page = fresh.new_project([]), new_page()
    sign_up(page, re.search(r"http\S+/setup/\S+", fresh.start().log)[0], "mona")
    [worker] = [pid for pid, command in fresh.children().items() if command.endswith("short")]
    os.kill(worker, signal.SIGSTOP)
    page.goto(f"{fresh.url}/projects/{slug}/import/")
    upload = {"name": "three.jsonl", "mimeType": "text/plain", "buffer": to_jsonl(papers(3))}
    page.get_by_label("File", exact=True).set_input_files(upload)
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("No job worker is alive")).to_be_visible()
    os.kill(worker, signal.SIGKILL)  # `serve` starts another.
    expect(page.locator(".figures")).to_contain_text("Added3 Merged0")
    expect(page.get_by_text("No job worker is alive")).to_be_hidden()
    assert len(fresh.export(slug, "papers")) == 3


def test_a_worker_alone_runs_the_jobs_of_a_server_elsewhere(fresh):
    slug = fresh.new_project([{"abstract": TEXT, **submission(problem="Parsers fail")}])
    token, _ = fresh.add_user(slug, "mona", "manager")
    [own] = [pid for pid, command in fresh.start().children().items() if command.endswith("long")]
    os.kill(own, signal.SIGSTOP)
    worker = fresh.spawn("worker", "--lane", "long")
    try:
        fresh.call(token, f"projects/{slug}/train/", {"model": "fasttext-crf"})
        assert wait_until(lambda: fresh.call(token, f"projects/{slug}/models/"))
    finally:
        worker.terminate()
        worker.wait(60)
    assert worker.returncode == 0
