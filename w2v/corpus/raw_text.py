"""Noticing raw text, in which `night`, `Night` and `night,` are three words."""

import logging

from w2v.config.settings import Config
from w2v.corpus.reader import Corpus
from w2v.runtime.progress import log

# Not the marks of hashtags, signs or subword pieces.
_OF_PROSE = ".,;:!?'\"()[]\xa1\xbf\xab\xbb\u2018\u2019\u201c\u201d\u201e\u2026\u060c\u061f\u0964"
_SAMPLE = 20_000  # words
# Of the vocabulary: repeats of another word. Codes and tags have punctuation too, but repeat none.
_PLAINLY_RAW = 0.04
_WRAPPED_LINE = 30  # tokens, which no line of hard-wrapped text exceeds


def describe_raw_text(words: list[str], config: Config) -> None:
    """Say how much of the vocabulary is punctuation or case, if that is much."""
    if config.has_items or not words or not log.isEnabledFor(logging.INFO):
        return
    known, sample = set(words), words[:: 1 + len(words) // _SAMPLE]
    bare = [core for word in sample if (core := word.strip(_OF_PROSE)) and core != word]
    capitalised = (word for word in sample if word.istitle() or word.isupper())
    recased = sum(word.isalpha() and word.lower() in known for word in capitalised)
    findings = {}
    if sum(word[0].isalpha() and word in known for word in bare) > _PLAINLY_RAW * len(sample):
        findings["--tokenize words"] = f"{len(bare) / len(sample):.0%} has punctuation attached"
    if recased > _PLAINLY_RAW * len(sample) or (findings and recased > 0.01 * len(sample)):
        findings["--lowercase"] = f"{recased / len(sample):.0%} differs from another only in case"
    if findings:
        log.info(
            f"This looks like raw text. Of the vocabulary, {' and '.join(findings.values())}. "
            f"To merge such words, pass {' '.join(findings)}, here or to `w2v tokenize`."
        )


def describe_wrapping(corpus: Corpus, config: Config) -> None:
    """Say so if the lines are short, of much the same length, and in blocks between blank ones."""
    blank, filled = corpus.stats.lines - corpus.lines, max(1, corpus.lines)
    is_even = corpus.longest_line <= min(_WRAPPED_LINE, 3 * corpus.tokens / filled)
    is_plain = config.paragraphs is None and not (config.has_items or config.text)
    if is_plain and is_even and 0.03 * filled < blank < 0.7 * filled:
        log.info("Its lines look hard-wrapped, and windows never cross lines. Try --paragraphs.")
