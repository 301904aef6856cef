import json
import struct
from pathlib import Path

import numpy as np
import pytest

import w2v
from tests.support import LOSSES, QUICK
from w2v.vectors.container import VERSION

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.mark.parametrize("loss", LOSSES)
def test_a_model_is_saved_whole_and_memory_mapped(corpus, loss):
    model = w2v.train(corpus, loss=loss, output="m.w2v", **QUICK)
    again = w2v.load_model("m.w2v")
    assert (again.config, again.words, again.corpus) == (model.config, model.words, model.corpus)
    for ours, theirs in ((model.weights, again.weights), (model.tables, again.tables)):
        assert ours.keys() == theirs.keys()
        assert all(np.array_equal(ours[name], theirs[name]) for name in ours)
    assert not again.weights["input"].flags.owndata
    assert not again.weights["input"].flags.writeable
    w2v.convert("m.w2v", "copy.w2v")
    assert Path("copy.w2v").read_bytes() == Path("m.w2v").read_bytes()


@pytest.mark.parametrize("length", [3, 10, 200, -1])
def test_a_truncated_model(model_file, length):
    Path("cut.w2v").write_bytes(model_file.read_bytes()[:length])
    with pytest.raises(w2v.W2VError, match="truncated"):
        w2v.load("cut.w2v")


def test_a_newer_or_damaged_model(model_file):
    content = model_file.read_bytes()
    Path("new.w2v").write_bytes(content[:8] + struct.pack("<I", VERSION + 1) + content[12:])
    with pytest.raises(w2v.W2VError, match="newer w2v"):
        w2v.load("new.w2v")
    Path("bad.w2v").write_bytes(content.replace(b'"dim": 16', b'"dim": 17'))
    with pytest.raises(w2v.W2VError, match="damaged"):
        w2v.load("bad.w2v")


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_files_of_every_released_version_open_whole(version):
    """The files in fixtures/ are never rewritten: they stand for what users have stored."""
    folder = FIXTURES / f"version{version}"
    expected = json.loads((folder / "expected.json").read_text())
    for name, facts in expected.items():
        vectors = w2v.load(folder / name)
        np.testing.assert_allclose(vectors[facts["word"]], facts["vector"], atol=1e-6)
        if "perplexity" in facts:
            scored = w2v.evaluate_perplexity(w2v.load_model(folder / name), folder / "corpus.txt")
            assert scored.perplexity == pytest.approx(facts["perplexity"], rel=1e-4)
    resumed = w2v.train(
        folder / "corpus.txt", resume=folder / "checkpoint.w2v", checkpoint="on.w2v"
    )
    assert len(resumed.epochs) == 3


def test_convert_picks_and_scales_vectors(model_file):
    model = w2v.load_model(model_file)
    both = model.weights["input"] + model.weights["output"]
    both = (both - both.mean(axis=0))[:5]
    w2v.convert(model_file, "out.bin", vectors="sum", top=5, normalize=True)
    np.testing.assert_allclose(
        w2v.load("out.bin").matrix, both / np.linalg.norm(both, axis=1)[:, None], atol=1e-6
    )
    with pytest.raises(w2v.W2VError, match=r"needs a \.w2v model"):
        w2v.convert("out.bin", "x.bin", vectors="output")
