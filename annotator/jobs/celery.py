"""The Celery app and its two tasks: run a job, and look for work that is due."""

from pkgutil import resolve_name

from celery import Celery
from django.conf import settings
from django.db import close_old_connections

from annotator.jobs.models import Lane

TICK_SECONDS = 2

app = Celery("paperlight")
app.conf.update(
    task_default_queue=Lane.SHORT.value,
    task_ignore_result=True,
    # The scheduler delivers a job again, so a request need not wait for a broker that is down.
    task_publish_retry=False,
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    beat_scheduler="celery.beat:Scheduler",
    beat_schedule={
        "tick": {"task": "tick", "schedule": TICK_SECONDS, "options": {"expires": TICK_SECONDS * 5}}
    },
)
if settings.BROKER_URL:
    app.conf.update(broker_url=settings.BROKER_URL, broker_transport_options={"max_retries": 0})
else:
    _folder = str(settings.DATA_FOLDER / "queue")
    app.conf.update(
        broker_url="filesystem://localhost",
        broker_transport="annotator.jobs.transport:Transport",
        broker_transport_options={
            "data_folder_in": _folder,
            "data_folder_out": _folder,
            "polling_interval": 0.1,
        },
    )


# Both tasks name their functions, because those import this module in order to queue jobs.
@app.task(name="run_job")
def run_job(job_id: int) -> None:
    close_old_connections()
    resolve_name("annotator.jobs.running:run_job")(job_id)


@app.task(name="tick")
def tick() -> None:
    close_old_connections()
    resolve_name("annotator.jobs.schedule:tick")()
