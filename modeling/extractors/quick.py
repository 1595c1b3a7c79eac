"""The quick learner: a span ranker that fits in seconds, alone or beside a pretrained network."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

from modeling.extractors import ANSWERS_FOR_A_TRANSFORMER
from modeling.extractors.base import NO_OPTIONS, Example, Options, Progress, part_of
from modeling.extractors.spans.fitting import PoolFit, calibration_slice
from modeling.extractors.spans.pool import Pool, load_encoder, load_reader
from modeling.extractors.threads import one_thread
from modeling.questionnaire import Questionnaire

# In a large project, the reader is only asked questions with fewer answers: new ones.
FEW_ANSWERS = 20
CALIBRATION_SHARE = 0.25
# The most answers to calibrate on. A pretrained network has to read them, so it gets fewer.
CALIBRATION_ANSWERS, WITH_ENCODER, WITH_READER = 600, 150, 50


class QuickLearner(Pool):
    @classmethod
    @one_thread()
    def train(
        cls,
        examples: Sequence[Example],
        questionnaire: Questionnaire,
        *,
        seed: int,
        progress: Progress,
        options: Options = NO_OPTIONS,
    ) -> Self:
        progress(0, "Reading papers")
        fit = PoolFit(examples, questionnaire, seed)
        encoder = load_encoder(options.base.resolve() / "encoder") if options.base else None
        is_small = sum(len(e.labels.answers) for e in examples) < ANSWERS_FOR_A_TRANSFORMER
        seen = zip(questionnaire.by_key, fit.answers_seen(with_primer=True), strict=True)
        for_reader = [
            index
            for index, (key, answers) in enumerate(seen)
            if options.reader
            and questionnaire.by_key[key] in questionnaire.in_use
            and (is_small or answers < FEW_ANSWERS)
            and not (encoder and key in encoder.rows)
        ]
        reader = options.reader if for_reader else ""
        if reader:
            progress(0.05, f"Loading {reader}")
            load_reader(reader)

        most = (
            WITH_READER if reader and is_small else WITH_ENCODER if encoder else CALIBRATION_ANSWERS
        )
        kept = calibration_slice(
            examples, encoder.learnt.texts if encoder else (), CALIBRATION_SHARE, most
        )
        pool = fit.start(cls, kept, part_of(progress, 0.1, 0.6))
        settings = pool.settings | ({"reader": reader} if reader else {})
        pool = replace(
            pool, encoder=encoder, reader=reader, for_reader=for_reader, settings=settings
        )
        return fit.finish(pool, kept, part_of(progress, 0.6, 1))
