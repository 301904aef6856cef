import json
import struct
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import w2v
from tests.support import LOSSES, QUICK, may_warn
from w2v.compat import Phrases
from w2v.files.container import VERSION, read_container, write_container
from w2v.recommend.ranking import Product

FIXTURES = Path(__file__).parents[2] / "fixtures"
FEATURES = json.loads((FIXTURES / "version2-features/expected.json").read_text())
CLASSIFIERS = json.loads((FIXTURES / "version3-classifiers/expected.json").read_text())


@pytest.mark.parametrize("loss", LOSSES)
def test_a_model_is_saved_whole_and_memory_mapped(corpus, loss):
    model = w2v.train(corpus, loss=loss, output="m.w2v", **QUICK)
    again = w2v.load_model("m.w2v")
    assert (again.config, again.words, again.corpus) == (model.config, model.words, model.corpus)
    for ours, theirs in ((model.weights, again.weights), (model.parts, again.parts)):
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


def test_a_file_says_what_it_needs(corpus):
    w2v.train(corpus, loss="hs", subwords="3-4", items=True, checkpoint="run.w2v", **QUICK)
    header = read_container(np.fromfile("run.w2v", np.uint8), "").header
    assert header["needs"] == ["tree", "buckets", "items", "checkpoint"]


@pytest.mark.parametrize(
    "change",
    [
        lambda header, arrays: header["checkpoint"].update(novelty=1),
        lambda header, arrays: arrays.update({"weights/novelty": np.zeros((2, 2), np.float32)}),
    ],
)
def test_a_checkpoint_that_we_cannot_resume_is_newer_and_never_damaged(change):
    saved = read_container(np.fromfile(FIXTURES / "version3/checkpoint.w2v", np.uint8), "")
    arrays = {name: stored.checked() for name, stored in saved.arrays.items()}
    change(saved.header, arrays)
    with open("new.w2v", "wb") as file:
        write_container(file, saved.header, arrays)
    with pytest.raises(w2v.W2VError, match=r"newer w2v .*novelty"):
        w2v.train(FIXTURES / "version3/corpus.txt", resume="new.w2v")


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


def test_later_kinds_of_version_3_open_whole():
    folder = FIXTURES / "version3-more"
    for name, facts in json.loads((folder / "expected.json").read_text()).items():
        if name.endswith(".phrases"):
            assert Phrases.load(folder / name)[facts["sentence"]] == facts["joined"]
        else:
            found = w2v.load(folder / name)[facts["word"]]
            np.testing.assert_allclose(found, facts["vector"], atol=1e-6)
    saved = folder / "thawed-checkpoint.w2v"
    resumed = w2v.train(FIXTURES / "version3/corpus.txt", resume=saved, checkpoint="on.w2v").vectors
    still = [word for word in resumed if np.array_equal(resumed[word], w2v.load(saved)[word])]
    assert still == ["sea0"]


def test_an_out_of_vocabulary_word_keeps_the_length_that_version_2_gave_it():
    path, released = FIXTURES / "version2/hs-subwords.w2v", [1.284903, 0.610919, -3.71997, 0.226882]
    w2v.convert(path, "whole.w2v")
    w2v.load(path).save("vectors.w2v")
    for each in (path, "whole.w2v", "vectors.w2v"):
        np.testing.assert_allclose(w2v.load(each)["music11x"], released, atol=1e-5)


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


@pytest.mark.parametrize("name", ["deterministic", "early-stop", "frozen", "subwords", "bands"])
def test_every_kind_of_version_1_checkpoint_resumes(name):
    corpus = FIXTURES / "version1/corpus.txt"
    valid = corpus if name == "early-stop" else None
    saved = FIXTURES / f"version1-checkpoints/{name}.w2v"
    model = w2v.train(corpus, resume=saved, checkpoint="on.w2v", valid=valid)
    assert [epoch["tokens"] for epoch in model.epochs] == [model.corpus["tokens"]] * 3
    assert model.epochs[-1]["loss"] < 1.02 * model.epochs[0]["loss"]


@pytest.mark.parametrize("name", FEATURES)
def test_stored_blends_positions_phrases_and_item_tables_answer_as_they_did(name):
    path, facts = FIXTURES / "version2-features" / name, FEATURES[name]
    np.testing.assert_allclose(w2v.load(path).embed(facts["text"]), facts["vector"], atol=1e-5)
    if "perplexity" in facts:
        scored = w2v.evaluate_perplexity(path, FIXTURES / "version2/corpus.txt")
        assert scored.perplexity == pytest.approx(facts["perplexity"], rel=1e-4)
    if "recommended" in facts:
        model, history = w2v.load_model(path), ["farm0", "sea0"]
        served = dict(model.recommend(history, 3))
        if model.config.loss == "hs":  # the stored scores are of cosines, and today's are not
            assert [*served] == [*facts["recommended"]]
            units, ranker = model.recommender.units, model.recommender.ranker()
            by_cosine = replace(ranker, products=(Product(units, units, 9),))
            served = dict(next(model.recommender.answers([history], 3, by_cosine)).items)
        assert served == pytest.approx(facts["recommended"], rel=1e-4)


@pytest.mark.parametrize("view", ["cbow", "skipgram"])
def test_a_stored_checkpoint_of_either_view_resumes_to_the_stored_blend(view):
    folder = FIXTURES / "version2-features"
    saved = folder / f"best-in-{view}.w2v"
    resumed = w2v.train(FIXTURES / "version2/corpus.txt", resume=saved, checkpoint="on.w2v")
    # Another CPU rounds differently, so compare the products. Left unfinished, they give 0.9.
    ours, stored = (v.matrix @ v.matrix.T for v in (resumed.vectors, w2v.load(folder / "best.w2v")))
    assert np.corrcoef(ours.ravel(), stored.ravel())[0, 1] > 0.95


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_stored_classifiers_answer_as_they_did(name):
    model = w2v.load_model(FIXTURES / "version3-classifiers" / name)
    found = dict(model.predict("sea0 sea1 Farm0 sky2 seaa1", 3))
    assert found == pytest.approx(CLASSIFIERS[name], rel=1e-4, abs=1e-6)


def test_a_stored_checkpoint_of_a_classifier_resumes():
    corpus, saved = (
        FIXTURES / "version3-classifiers" / n for n in ("corpus.txt", "checkpoint.w2v")
    )
    resumed = w2v.supervised(corpus, resume=saved, checkpoint="on.w2v")
    losses = [epoch["loss"] for epoch in resumed.epochs]
    assert len(losses) == 4 and losses == sorted(losses, reverse=True)


def flips(path, step=1):
    content = Path(path).read_bytes()
    for bit in range(0, 8 * len(content), step):
        changed = bytearray(content)
        changed[bit // 8] ^= 1 << bit % 8
        Path("flipped.w2v").unlink(missing_ok=True)
        Path("flipped.w2v").write_bytes(changed)
        yield "flipped.w2v"


def content_of(path):
    vectors = w2v.load(path)
    return vectors.words, vectors.matrix.tobytes(), vectors.embed("Court11").tobytes()


def whole_content_of(path):
    model = w2v.load_model(path)
    arrays = {**model.weights, **model.parts, "counts": model.counts}
    return model.report(), {name: array.tobytes() for name, array in arrays.items()}


@pytest.mark.parametrize(
    ("name", "use"),
    [
        ("hs-subwords", content_of),
        ("vectors", content_of),
        ("adaptive", whole_content_of),
        ("checkpoint", whole_content_of),
    ],
)
def test_a_flipped_bit_is_damage_unless_nothing_uses_it(name, use):
    path = FIXTURES / f"version2/{name}.w2v"
    expected = use(path)
    for flipped in flips(path, step=5):
        try:
            assert use(flipped) == expected
        except w2v.W2VError as error:
            assert "damage" in str(error)


def mantissa_bits(path):
    """The bits of a file that change a weight by less than a factor of two."""
    content = Path(path).read_bytes()
    saved = read_container(np.frombuffer(content, np.uint8), "")
    arrays = [stored.checked() for stored in saved.arrays.values()]
    spans = [(content.index(a.tobytes()), a.nbytes) for a in arrays if a.dtype == "<f4"]
    numbers = [at for start, size in spans for at in range(start, start + size, 4)]
    return {8 * at + bit for at in numbers for bit in range(23)}


@pytest.mark.parametrize("name", ["hs-subwords", "adaptive", "vectors", "checkpoint"])
@may_warn("collapsed", "non-finite")
def test_in_version_1_a_flipped_bit_gives_no_traceback_and_no_wild_number(name):
    """It has no checksums, so a file with a slightly different weight must still open."""
    path, corpus = FIXTURES / f"version1/{name}.w2v", FIXTURES / "version1/corpus.txt"
    step, opened, refused = 23, set(), set()
    largest = np.inf if name == "vectors" else 1e10  # vectors alone may be of any scale
    for number, flipped in enumerate(flips(path, step)):
        try:
            assert np.abs(w2v.load(flipped).matrix).max() < largest
            w2v.info(flipped)
            if name == "checkpoint":
                w2v.train(corpus, resume=flipped)
            elif name != "vectors":
                w2v.evaluate_perplexity(flipped, corpus, threads=1)
            opened.add(number * step)
        except w2v.W2VError:
            refused.add(number * step)
    harmless = mantissa_bits(path)
    assert opened & harmless and not refused & harmless
    assert refused


def test_in_version_1_fewer_epochs_than_were_trained_is_damage():
    content = (FIXTURES / "version1-checkpoints/frozen.w2v").read_bytes()
    Path("bad.w2v").write_bytes(content.replace(b'"epochs": 3', b'"epochs": 1'))
    with pytest.raises(w2v.W2VError, match="damaged"):
        w2v.load_model("bad.w2v")


@pytest.mark.parametrize(
    "change",
    [
        lambda header, arrays: header["config"].update(novelty=True),
        lambda header, arrays: header["config"].update(loss="novel"),
        lambda header, arrays: header.update(needs=["novelty"]),
        lambda header, arrays: arrays.update(novelty=np.zeros(2, np.float16)),
    ],
)
def test_a_sound_file_that_we_cannot_use_is_newer_and_never_damaged(model_file, change):
    saved = read_container(np.fromfile(model_file, np.uint8), "")
    arrays = {name: stored.checked() for name, stored in saved.arrays.items()}
    change(saved.header, arrays)
    with open("new.w2v", "wb") as file:
        write_container(file, saved.header, arrays)
    with pytest.raises(w2v.W2VError, match="newer w2v") as raised:
        w2v.load("new.w2v")
    assert "damage" not in str(raised.value)


def test_version_4_keeps_how_its_corpus_was_read_and_a_given_dim():
    folder = FIXTURES / "version4"
    model = w2v.load_model(folder / "classifier.w2v")
    assert model.embed("sea1").shape == (20,) and model.label_prefix == "#"
    assert w2v.evaluate_labels(model, folder / "labelled.csv").precision == 1


def test_version_4_classifiers_of_raw_text_answer_as_they_did_and_resume():
    folder = FIXTURES / "version4-classifiers"
    expected = json.loads((folder / "expected.json").read_text())
    found = {name: w2v.load_model(folder / name) for name in ("ova.w2v", "checkpoint.w2v")}
    for name, model in found.items():
        assert dict(model.predict(expected["text"], 3)) == pytest.approx(dict(expected[name]), 1e-4)
    resumed = w2v.supervised(
        folder / "corpus.txt", resume=folder / "checkpoint.w2v", checkpoint="c.w2v"
    )
    assert dict(resumed.predict(expected["text"], 3)) == pytest.approx(
        dict(expected["ova.w2v"]), 0.02
    )


def test_small_classifiers_of_version_4_open_whole():
    folder, corpus = FIXTURES / "version4-small", FIXTURES / "version4-classifiers/corpus.txt"
    expected = json.loads((folder / "expected.json").read_text())
    found = {name: w2v.load_model(folder / name) for name in ("quantised.w2v", "for-ftz.w2v")}
    found["m.ftz"] = w2v.supervised(
        corpus, resume=folder / "for-ftz.w2v", checkpoint="c.w2v", output="m.ftz"
    )
    for name, model in found.items():
        assert dict(model.predict(expected["text"], 3)) == pytest.approx(dict(expected[name]), 0.02)


def test_a_version_3_phrase_file_names_wordpunct():
    phrases = w2v.load_phrases(FIXTURES / "version4-classifiers/phrases.tsv")
    assert [*w2v.tokenize(w2v.Texts(["New York?"]), phrases=phrases)] == [["new_york", "?"]]


@may_warn("tokens will be trained on")
def test_a_version_2_checkpoint_of_init_adds_the_earlier_counts():
    folder = FIXTURES / "version2-continued"
    expected = json.loads((folder / "expected.json").read_text())
    w2v.train(
        folder / "log.csv", resume=folder / "checkpoint.w2v", checkpoint="c.w2v", output="m.w2v"
    )
    arrays = read_container(np.fromfile("m.w2v", np.uint8), "").arrays
    assert arrays["tables/popularity"].checked().tolist() == expected["popularity"]
    followers = arrays["tables/follower_counts"].checked().sum(axis=1)
    assert followers == pytest.approx(expected["follower_counts"], rel=1e-5)
    assert not any(name.startswith("tables/earlier") for name in arrays)
