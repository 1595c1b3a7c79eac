"""The model of Hong et al., "Learning to Read Academic Papers". Start at `extractor`."""

from modeling.extractors.fasttext_crf.extractor import FastTextCrf

__all__ = ["FastTextCrf"]
