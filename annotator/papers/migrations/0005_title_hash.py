from typing import Any

from django.db import migrations, models

from annotator.papers.hashing import hash_title


def hash_stored_titles(apps: Any, schema_editor: Any) -> None:
    papers = apps.get_model("papers", "Paper").objects.exclude(title="")
    last = 0
    while batch := list(papers.filter(pk__gt=last).order_by("pk").only("title")[:500]):
        for paper in batch:
            paper.title_hash = hash_title(paper.title)
        papers.bulk_update(batch, ["title_hash"])
        last = batch[-1].pk


class Migration(migrations.Migration):
    dependencies = [("papers", "0004_decisions")]

    operations = [
        migrations.AddField(
            model_name="paper",
            name="title_hash",
            field=models.CharField(blank=True, max_length=32),
        ),
        migrations.AddIndex(
            model_name="paper",
            index=models.Index(
                fields=["project", "title_hash"], name="papers_pape_project_8bf32b_idx"
            ),
        ),
        migrations.RunPython(hash_stored_titles, migrations.RunPython.noop),
    ]
