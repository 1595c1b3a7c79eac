"""Settings that go together, by name."""

from typing import Any

CROWD = "crowd"
PRESETS: dict[str, dict[str, Any]] = {
    CROWD: {
        "solo": False,
        "annotations_per_paper": 2,
        "most_annotations_per_paper": 5,
        "tutorial_papers": 2,
        "qualification_papers": 3,
        "gold_every": 10,
        "fastest_reading": 1500,
    }
}
