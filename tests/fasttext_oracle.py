"""Debian's fastText, which says what its files must answer."""

import shutil
import subprocess

import pytest

import w2v
from tests.support import labelled_topics

needs_fasttext = pytest.mark.skipif(not shutil.which("fasttext"), reason="needs Debian's fasttext")
ODD = ["", "never seen", "séa1 東京 Sea2\xa0sea3 \x1fsky1", "__label__sea sky1\tsky2 __label__zz x"]
TEXTS = [text for text, _ in labelled_topics(60, seed=1)] + ODD


def oracle(*arguments, texts=()):
    lines = "".join(text + "\n" for text in texts).encode()
    return subprocess.check_output(["fasttext", *arguments], input=lines).decode().split("\n")[:-1]


def assert_predicts_alike(path):
    model = w2v.load_model(path)
    answers = oracle("predict-prob", path, "-", "-1", texts=TEXTS)
    firsts = oracle("predict", path, "-", texts=TEXTS)
    for text, answer, first in zip(TEXTS, map(str.split, answers), firsts, strict=True):
        theirs = {a[9:]: float(b) for a, b in zip(answer[::2], answer[1::2], strict=True)}
        ours = dict(model.predict(text, 9999))
        for label in ours.keys() | theirs.keys():
            # Rounding may tip a score over a step of the sigmoid's table. Its 1 - p is a float32.
            tolerance = {"rel": 0.032 if model.config.loss == "ova" else 1e-4, "abs": 1.2e-7}
            assert ours.get(label, 1e-5) == pytest.approx(theirs.get(label, 1e-5), **tolerance)
        assert "__label__" + model.predict(text, 1)[0][0] == first
    return model
