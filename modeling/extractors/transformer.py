"""The transformer: a tuned encoder, pooled with the quick learner's ranker."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from random import Random
from time import thread_time
from typing import Self

from modeling.errors import InvalidInput
from modeling.extractors.base import NO_OPTIONS, Example, Options, Progress, part_of
from modeling.extractors.documents import LabelledPaper, read_sentences
from modeling.extractors.sharing import families
from modeling.extractors.spans import tuning
from modeling.extractors.spans.encoder import Encoder, Learnt
from modeling.extractors.spans.fitting import PoolFit, calibration_slice, fingerprint, read_examples
from modeling.extractors.spans.pool import Pool, load_reader
from modeling.extractors.spans.pretrained import DEVICE
from modeling.extractors.threads import one_thread
from modeling.questionnaire import Questionnaire

# Seconds of this thread's own time, so that a busy machine takes longer and loses nothing.
SECONDS, TEACHING_SECONDS = 780, 330
MAX_WORK = 20_000_000  # Some 10,000 fully answered abstracts.
ENOUGH_PAPERS = 600  # Unlabelled papers fill up to this many.
FEWEST_LESSONS = 20
CALIBRATION_SHARE, CALIBRATION_ANSWERS = 0.1, 300


class Transformer(Pool):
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
        deadline = thread_time() + SECONDS
        kept = calibration_slice(examples, (), CALIBRATION_SHARE, CALIBRATION_ANSWERS)
        withheld = {example.text for example in kept}
        learnt = [example for example in examples if example.text not in withheld]
        papers = read_examples(learnt, questionnaire, seed, MAX_WORK)
        if not any(paper.answers for paper in papers):
            raise InvalidInput("The transformer needs answers to learn from. Use the quick model.")

        progress(0, f"Loading {options.encoder}")
        encoder = Encoder.pretrained(options.encoder, questionnaire)
        fit = PoolFit(examples, questionnaire, seed)
        pool = fit.start(cls, kept, part_of(progress, 0, 0.02))

        lessons = [tuning.Lesson(paper, {}) for paper in papers]
        if options.reader:
            progress(0.02, f"Loading {options.reader}")
            load_reader(options.reader)
            everything = range(len(questionnaire.questions))
            teacher = replace(pool, reader=options.reader, for_reader=everything)
            # Shuffled, so that the teacher reaches a fair sample if its time runs out.
            Random(seed).shuffle(papers)
            papers += _unlabelled(options.unlabelled[: max(ENOUGH_PAPERS - len(papers), 0)])
            lessons = tuning.teach(teacher, papers, TEACHING_SECONDS, part_of(progress, 0.02, 0.4))
        lessons = [lesson for lesson in lessons if lesson.paper.answers or lesson.taught]
        encoder.learnt = _covered_by(lessons, questionnaire)
        seconds = max(deadline - thread_time(), SECONDS / 3)
        start = 0.4 if options.reader else 0.02
        epochs = tuning.tune(encoder, lessons, seed, seconds, part_of(progress, start, 0.98))

        settings = pool.settings | {
            "encoder": options.encoder,
            "device": DEVICE.type,
            "epochs": round(epochs, 2),
            "learning_rate": tuning.NETWORK_RATE,
            "teacher": options.reader,
            "answers_from_teacher": sum(len(lesson.taught) for lesson in lessons),
        }
        pool = replace(pool, encoder=encoder, settings=settings)
        return fit.finish(pool, kept, part_of(progress, 0.98, 1))


def _covered_by(lessons: Sequence[tuning.Lesson], questionnaire: Questionnaire) -> Learnt:
    """A question counts as learnt if it or its siblings come up in a few lessons."""
    family = families(questionnaire)
    counts = Counter(
        family[index] for paper, taught in lessons for index in (*paper.answers, *taught)
    )
    enough = min(FEWEST_LESSONS, len(lessons) / 4)
    return Learnt(
        {fingerprint(paper.text) for paper, _ in lessons if paper.answers},
        {
            key
            for key, own in zip(questionnaire.by_key, family, strict=True)
            if counts[own] >= enough
        },
    )


def _unlabelled(texts: Sequence[str]) -> list[LabelledPaper]:
    return [LabelledPaper(text, paper, {}, {}) for text in texts if (paper := read_sentences(text))]
