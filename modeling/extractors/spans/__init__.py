"""What the quick learner and the transformer are made of.

Each part scores words as the first, the last or the inside of an answer. Those scores give a
probability to every span within a sentence, the parts' probabilities are pooled, and the pool is
decoded into suggestions.
"""
