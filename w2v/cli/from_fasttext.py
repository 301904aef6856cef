"""Hints for those who type fastText's commands and options."""

import re

import click

_COMMANDS = {
    "test": "w2v eval labels MODEL FILE",
    "test-label": "w2v eval labels MODEL FILE --per-label",
    "predict-prob": "w2v predict MODEL FILE -k 1",
    "quantize": "w2v supervised CORPUS -o m.ftz --max-size 2MB; or with no corpus, w2v convert "
    "m.bin m.ftz --max-size 2MB",
    "skipgram": "w2v train CORPUS --subwords 3-6",
    "cbow": "w2v train CORPUS --arch cbow --subwords 3-6",
    "nn": "w2v similar MODEL WORD",
    "analogies": "w2v analogy MODEL A B C",
    "print-word-vectors": "w2v embed MODEL",
    "print-sentence-vectors": "w2v embed MODEL",
    "dump": "w2v info MODEL",
}
_OPTIONS = {
    "-input": "the corpus's name alone",
    "-output": "-o, with a whole name such as m.ftz",
    "-epoch": "--epochs",
    "-lr": "--lr",
    "-dim": "--dim",
    "-ws": "--window",
    "-neg": "--negative",
    "-loss": "--loss",
    "-wordNgrams": "--word-ngrams",
    "-minCount": "--min-count",
    "-minn": "--subwords MIN-MAX",
    "-maxn": "--subwords MIN-MAX",
    "-bucket": "--buckets",
    "-thread": "--threads",
    "-seed": "--seed",
    "-label": "--label-prefix",
    "-pretrainedVectors": "--init",
    "-autotune-validation": "--valid",
    "-autotune-modelsize": "--max-size",
}


def check_spellings(arguments: list[str]) -> None:
    """Refuse fastText's, and give ours. Left to click, `-output` would be `-o utput`."""
    command, *rest = [each for each in arguments if each not in ("-q", "--quiet")] or [""]
    if command in _COMMANDS:
        raise click.UsageError(f"{command} is fastText's command. Here: {_COMMANDS[command]}")
    if command not in ("supervised", "train"):
        return
    typed = rest[: rest.index("--")] if "--" in rest else rest
    hints = [f"for {each}, give {_OPTIONS[each]}" for each in typed if each in _OPTIONS]
    if re.search(r"-loss[ =]one-vs-all", " ".join(typed)):
        hints.append("for one-vs-all, give ova")
    if hints:
        raise click.UsageError(f"those are fastText's spellings: {'; '.join(hints)}")
