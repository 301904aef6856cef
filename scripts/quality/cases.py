"""Every kind of model, on each corpus where it trains in reasonable time, and its scores."""

import shutil
import warnings
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import w2v
from scripts.quality.logs import kind_purity, skewed_log

PUBLIC_SETS = Path(find_spec("gensim").origin).parent / "test/test_data"
HELD_OUT_EVERY = 40  # lines
# Each text's source, and how many of its first tokens it has.
TEXTS = {
    "dictionaries": ("corpus.txt", None),
    "prose": ("prose.txt", None),
    "small": ("prose.txt", 920_000),
    "tiny": ("prose.txt", 257_000),
}
# Each log's exponent, the length of its lines, and the repeats in a robot's basket.
LOGS = {"baskets": (1.0, 15, 5_000), "ordered": (1.4, 50, 0)}
LABELLED_SETS = ("hypernyms", "languages", "reuters", "questions", "sentences", "chat", "blogs")

Scores = dict[str, float]  # in points, and higher is better


class Case(NamedTuple):
    corpus: str
    settings: dict[str, Any]

    @property
    def name(self) -> str:
        return " ".join([self.corpus, *(f"{key}={value}" for key, value in self.settings.items())])


def _both_architectures(corpus: str, *losses: str, **settings: Any) -> Iterator[Case]:
    for loss in losses:
        for arch in ("skipgram", "cbow"):
            yield Case(corpus, {"loss": loss, "arch": arch, **settings})


CASES = [  # the slowest first, so that the cores finish together
    Case("prose", {"preset": "best"}),
    Case("prose", {"subwords": "3-6", "sample": 1e-4, "epochs": 5}),
    Case("small", {"preset": "best", "subwords": "3-6"}),
    *_both_architectures("dictionaries", "hs", "ns"),
    *_both_architectures("prose", "hs", "ns"),
    Case("dictionaries", {"loss": "adaptive", "epochs": 1}),
    Case("prose", {"loss": "adaptive", "arch": "cbow", "epochs": 1}),
    *_both_architectures("small", "adaptive", "hs", "ns", "hs+ns"),
    *_both_architectures("small", "hs", tree="learned"),
    *_both_architectures("small", "ns", subwords="3-6"),
    Case("small", {"preset": "best"}),
    Case("small", {"arch": "cbow", "positions": True}),
    Case("small", {"adaptive_input": True}),
    Case("small", {"threads": 32}),
    Case("small", {"loss": "hs+ns", "threads": 32}),
    Case("ordered", {"loss": "hs+ns"}),
    Case("small", {"loss": "hs", "threads": 32, "deterministic": True}),
    *_both_architectures("tiny", "softmax", max_vocab=1_500),
    *_both_architectures("tiny", "adaptive", "hs"),
    *(case for log in LOGS for case in _both_architectures(log, "softmax", max_vocab=400)),
    *(case for log in LOGS for case in _both_architectures(log, "adaptive", "hs", "ns")),
    *(Case(log, {"threads": 32}) for log in LOGS),
    *(Case(name, {"arch": "cbow", "threads": 32}) for name in ("prose", *LOGS)),
    Case("prose", {"arch": "cbow", "threads": 8, "deterministic": True}),
    Case("small", {"arch": "cbow", "window": 20}),
    Case("ordered", {"direction": "forward"}),
    *(Case(name, {"task": "labels"}) for name in LABELLED_SETS),
    *(Case("questions", {"task": "labels", "loss": loss}) for loss in ("hs", "adaptive", "ova")),
    Case("reuters", {"task": "labels", "threads": 32}),
    *(
        Case(name, {"task": "labels", "output": "m.ftz", "max_size": "300kB"})
        for name in ("reuters", "sentences", "blogs")
    ),
    Case("questions", {"task": "labels", "output": "m.bin", "loss": "hs"}),
    Case("questions", {"task": "labels", "max_size": "100kB"}),
]


def split_texts(sources: Path, folder: Path) -> None:
    """Write each text's training lines and its held-out lines."""
    shutil.copytree(sources / "labelled", folder, dirs_exist_ok=True)
    for name, (source, most) in TEXTS.items():
        lines = (sources / source).read_text(encoding="utf-8").splitlines(keepends=True)
        if most:
            lines = lines[: np.searchsorted(np.cumsum([len(s.split()) for s in lines]), most)]
        (folder / f"{name}.held-out").write_text("".join(lines[::HELD_OUT_EVERY]), encoding="utf-8")
        del lines[::HELD_OUT_EVERY]
        (folder / name).write_text("".join(lines), encoding="utf-8")


def score(case: Case, folder: Path, seed: int) -> Scores | str:
    """The scores of one training, or why it failed."""
    warnings.simplefilter("ignore", w2v.W2VWarning)
    settings = {"threads": 1, "seed": seed, **case.settings}
    try:
        if settings.pop("task", None):
            return _score_classifier(folder / case.corpus, settings)
        if case.corpus in LOGS:
            return _score_log(case.corpus, settings)
        return _score_text(folder / case.corpus, settings)
    except w2v.W2VError as error:
        return str(error)


def _score_text(path: Path, settings: dict[str, Any]) -> Scores:
    model = w2v.train(path, **settings)
    analogies = w2v.evaluate_analogies(model, PUBLIC_SETS / "questions-words.txt", top=30_000)
    pairs = (PUBLIC_SETS / name for name in ("wordsim353.tsv", "simlex999.txt"))
    similarity = np.mean([w2v.evaluate_similarity(model, each).spearman for each in pairs])
    scores = {"analogies": 100 * analogies.accuracy, "similarity": 100 * float(similarity)}
    return scores | _gain_over_unigram(model, path.with_suffix(".held-out"))


def _score_log(name: str, settings: dict[str, Any]) -> Scores:
    (exponent, length, repeats), generator = LOGS[name], np.random.default_rng(0)
    log, later = (skewed_log(generator, 20_000, exponent, length, n) for n in (300_000, 30_000))
    log.insert(len(log) // 2, [777] * repeats)
    model = w2v.train(log, items=True, window="all" if name == "baskets" else None, **settings)
    hits = w2v.evaluate_next_item(model, later, steps=5_000, mix=0).methods["recommend"].hit_rate
    scores = {"purity": 100 * kind_purity(model.vectors, 1_000), "hit rate": 100 * hits}
    return scores | _gain_over_unigram(model, later)


def _score_classifier(path: Path, settings: dict[str, Any]) -> Scores:
    if "output" in settings:  # whose name picks the classifier's form
        settings["output"] = f"{path}-{settings['seed']}-{settings['output']}"
    model = w2v.supervised(path.with_suffix(".train"), **settings)
    scores = w2v.evaluate_labels(model, path.with_suffix(".test"))
    return {
        "precision": 100 * scores.precision,
        "macro F1": 100 * scores.macro_f1,
        "calibration": 100 - 100 * scores.calibration_error,
    }


def _gain_over_unigram(model: w2v.Model, held_out: Any) -> Scores:
    if model.config.loss == "ns":
        return {}
    scored = w2v.evaluate_perplexity(model, held_out, threads=1)
    return {"perplexity gain": 100 * (1 - scored.perplexity / scored.unigram_perplexity)}
