"""Run real libraries on `w2v.compat`, and compare their answers with those of fastText's program.

Each is given a small model that is trained here, in place of the one that it would download.
"""

import json
import math
import os
import random
import subprocess
import tempfile
from pathlib import Path

import w2v
import w2v.compat

ALPHABETS = {"en": "etaoinshrd", "de": "enisratdhu", "fr": "esaitnrulo"}  # three made-up languages
THRESHOLD, SHARDS = 0.65, 4


def sentences(count: int) -> list[tuple[str, str]]:
    def word(language: str) -> str:
        return "".join(
            random.choices(ALPHABETS[language], range(10, 0, -1), k=random.randint(2, 6))
        )

    languages = random.choices([*ALPHABETS], k=count)
    return [(" ".join(word(each) for _ in range(random.randint(1, 5))), each) for each in languages]


def answers_of_fasttext(model: Path, texts: list[str]) -> list[dict[str, float]]:
    """For each text, the likeliest label first."""
    command, lines = ["fasttext", "predict-prob", str(model), "-", "-1"], "\n".join([*texts, ""])
    rows = subprocess.check_output(command, input=lines, text=True).replace("__label__", "")
    cells = map(str.split, rows.splitlines())
    return [dict(zip(own[::2], map(float, own[1::2]), strict=True)) for own in cells]


def check_datatrove(model: Path, texts: list[str], answers: list[dict[str, float]]) -> None:
    from datatrove.executor import LocalPipelineExecutor
    from datatrove.pipeline.filters import FastTextClassifierFilter, LanguageFilter
    from datatrove.pipeline.readers import JsonlReader
    from datatrove.pipeline.writers import JsonlWriter

    Path("crawl").mkdir()
    rows = [json.dumps({"id": str(number), "text": text}) for number, text in enumerate(texts)]
    for shard in range(SHARDS):
        Path(f"crawl/{shard}.jsonl").write_text("\n".join(rows[shard::SHARDS]) + "\n")
    by_language = LanguageFilter(["en"], THRESHOLD)
    by_language.model.MODEL_URL = str(model)
    by_label = FastTextClassifierFilter(str(model), keep_labels=("de", THRESHOLD))
    for label, step in (("en", by_language), ("de", by_label)):
        steps = [JsonlReader("crawl"), step, JsonlWriter(label, compression=None)]
        LocalPipelineExecutor(steps, tasks=SHARDS, workers=2, logging_dir=f"logs/{label}").run()
        lines = [line for part in Path(label).iterdir() for line in part.read_text().splitlines()]
        kept = {int(json.loads(line)["id"]) for line in lines}
        assert kept == {number for number, own in enumerate(answers) if own[label] > THRESHOLD}
        assert 0 < len(kept) < len(texts)
        print(f"datatrove's {type(step).__name__} keeps the same {len(kept)} documents")


def check_langdetect(texts: list[str], answers: list[dict[str, float]]) -> None:
    from ftlangdetect import detect

    for text, answer in zip(texts, answers, strict=True):
        found, (label, probability) = detect(text, low_memory=True), next(iter(answer.items()))
        assert found["lang"] == label and math.isclose(found["score"], probability, rel_tol=1e-4)
    print(f"fasttext-langdetect gives the same {len(texts)} answers")


def main(folder: Path) -> None:
    os.chdir(folder)
    caches = {"FTLANG_CACHE": str(folder), "HF_ASSETS_CACHE": str(folder / "assets")}
    os.environ.update(caches, LOGURU_LEVEL="WARNING")
    random.seed(0)
    w2v.supervised(sentences(3000), output=(model := folder / "lid.176.ftz"))
    texts = [text for text, _ in sentences(1000)]
    answers = answers_of_fasttext(model, texts)
    w2v.compat.install()
    check_datatrove(model, texts, answers)
    check_langdetect(texts, answers)


if __name__ == "__main__":  # the workers import this file
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
