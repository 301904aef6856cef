import json
import signal
import subprocess
import tracemalloc
from itertools import product
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import w2v
from tests.support import ARCHITECTURES, LOSSES, QUICK, W2V, encode, may_warn, topic_lines
from tests.word2vec.losses import oracle
from w2v.studies import comparison
from w2v.word2vec.training.hogwild import Hogwild
from w2v.word2vec.training.network import WordNetwork


@pytest.mark.parametrize("loss", LOSSES[1:])
def test_perplexity_is_that_of_every_pair_in_the_window(corpus, loss):
    model = w2v.train(corpus, loss=loss, window=2, **QUICK)
    network, lines = (
        WordNetwork(model.config, encode(topic_lines()), model.parts),
        topic_lines(20, seed=1),
    )
    table = np.array(
        [oracle.log_probabilities(network, model.weights, x) for x in model.input_rows]
    )
    ids = [[model.words.index(word) for word in line] for line in lines]
    logs = [
        table[line[i], line[j]]
        for line in ids
        for i in range(10)
        for j in range(10)
        if 0 < abs(i - j) <= 2
    ]
    result = w2v.evaluate_perplexity(model, [["unknown", *line] for line in lines])
    assert (result.pairs, result.unknown_tokens) == (len(logs), 20)
    assert result.perplexity == pytest.approx(np.exp(-np.mean(logs)), rel=1e-4)


@pytest.mark.parametrize("arch", ARCHITECTURES)
def test_losses_are_scored_on_the_same_pairs_and_adaptive_is_near_the_full_softmax(
    corpus, held_out, arch
):
    models = [
        w2v.train(corpus, loss=loss, arch=arch, **QUICK | {"sample": 5e-3}) for loss in LOSSES[1:]
    ]
    tree, adaptive, full = (w2v.evaluate_perplexity(model, held_out) for model in models)
    assert tree.pairs == adaptive.pairs == full.pairs
    assert adaptive.perplexity == pytest.approx(full.perplexity, rel=0.05)
    assert full.perplexity < 13  # a topic has 12 words, of 72
    assert w2v.evaluate_perplexity(models[0], held_out, threads=1) == tree


def test_what_has_no_perplexity_says_so(corpus, model_file):
    with pytest.raises(w2v.W2VError, match="no perplexity"):
        w2v.evaluate_perplexity(w2v.load_model(model_file), corpus)
    with pytest.raises(w2v.W2VError, match="no pair to score"):
        w2v.evaluate_perplexity(w2v.train(corpus, loss="hs", **QUICK), [["other", "words"]])


def test_compare_trains_each_loss_and_draws_them(corpus):
    Path("q.txt").write_text("sea0 sea1 farm0 farm1\n")
    results = w2v.compare(corpus, questions="q.txt", **QUICK)
    assert [result.loss for result in results] == [*LOSSES, "hs-learned"]
    assert all(9 < result.perplexity < 14 for result in results)
    assert all(
        result.memory > 4 * result.parameters > 0 and len(result.curve) == 3 for result in results
    )
    w2v.plot_comparison(results, "losses.svg")
    assert "adaptive" in Path("losses.svg").read_text()


@may_warn("answer no question")
def test_compare_reads_a_stream_once_for_several_sizes_and_draws_their_cost(held_out):
    settings = {"losses": "hs,softmax", "valid": held_out, **QUICK}
    results = w2v.compare(iter(topic_lines()), max_vocab=[500, 30, 72], **settings)
    assert [(r.vocabulary, r.loss) for r in results] == [*product([30, 72], ["hs", "softmax"])]
    alone = w2v.compare(topic_lines(), max_vocab=30, **settings)
    for ours, theirs in zip(results[:2], alone, strict=True):
        assert ours.parameters == theirs.parameters
        assert ours.unigram_perplexity == pytest.approx(theirs.unigram_perplexity)
        assert ours.perplexity == pytest.approx(theirs.perplexity, rel=0.02)
    # Each of 2,000 lines of ten words has 46 pairs on average, in each of 3 epochs.
    assert results[-1].seconds / results[-1].seconds_per_pair == pytest.approx(276_000, rel=0.02)
    w2v.plot_comparison(results, "cost.svg")
    assert "Words in the vocabulary" in Path("cost.svg").read_text()
    with pytest.raises(w2v.SettingsError, match="--max-vocab must be"):
        w2v.compare(topic_lines(), max_vocab=[30, 1])


@may_warn("answer no question")
def test_a_long_full_softmax_is_marked_as_an_estimate(corpus):
    (result,) = w2v.compare(corpus, losses=["softmax"], softmax_seconds=0, **QUICK)
    assert (result.estimated, result.perplexity, result.curve) == (True, None, [])
    assert result.seconds > 0


def test_with_whole_lines_valid_and_perplexity_score_the_same_pairs(corpus):
    longer = [[word for line in topic_lines(4, seed=1) for word in line]]
    model = w2v.train(corpus, valid=longer, loss="hs", window="all", **QUICK)
    scored = w2v.evaluate_perplexity(model, longer)
    assert (scored.pairs, scored.loss) == (40 * 39, pytest.approx(model.epochs[-1]["valid_loss"]))


@may_warn("answer no question")
def test_compare_has_a_row_for_the_learned_tree(corpus):
    huffman, learned = w2v.compare(corpus, losses=["hs", "hs-learned"], **QUICK)
    assert (huffman.loss, learned.loss) == ("hs", "hs-learned")
    assert huffman.perplexity != learned.perplexity < 14
    w2v.plot_comparison([huffman, learned], "losses.svg")
    assert "hs-learned" in Path("losses.svg").read_text()
    with pytest.raises(w2v.SettingsError, match="name hs or hs-learned"):
        w2v.compare(corpus, tree="learned")


@pytest.mark.parametrize("settings", [{}, {"arch": "cbow"}, {"direction": "forward"}])
@pytest.mark.parametrize("loss", ["hs", "softmax"])
def test_the_unigram_baseline_is_of_the_same_targets(corpus, loss, settings):
    model, lines = w2v.train(corpus, loss=loss, **QUICK | settings), topic_lines(50, seed=1)
    surprise = dict(zip(model.words, -np.log(model.counts / model.counts.sum()), strict=True))
    ahead, behind = np.minimum(np.arange(10), 5), np.minimum(np.arange(10), 5)[::-1]
    times = {"arch": np.ones(10), "direction": ahead}.get(next(iter(settings), ""), ahead + behind)
    expected = np.mean([np.average([surprise[w] for w in line], weights=times) for line in lines])
    scored = w2v.evaluate_perplexity(model, lines)
    assert scored.unigram_perplexity == pytest.approx(np.exp(expected))


@may_warn("answer no question")
def test_compare_gives_the_baseline_and_leaves_a_trace_running(corpus):
    tracemalloc.start()
    (result,) = w2v.compare(corpus, losses=["hs"], **QUICK)
    assert tracemalloc.is_tracing() and result.memory < 1e7
    tracemalloc.stop()
    assert 55 < result.unigram_perplexity < 72
    w2v.plot_comparison([result], "losses.svg")
    assert "unigram" in Path("losses.svg").read_text()


@may_warn("answer no question")
def test_the_estimate_is_the_slice_s_time_scaled_to_the_whole_run(corpus, monkeypatch):
    """By a clock that ticks once for each token trained."""
    now, run_chunks = [0.0], Hogwild.run

    def ticking(*arguments):
        for totals in run_chunks(*arguments):
            now[0] = totals.tokens
            yield totals

    monkeypatch.setattr(Hogwild, "run", ticking)
    monkeypatch.setattr(comparison, "time", SimpleNamespace(perf_counter=lambda: now[0]))
    (result,) = w2v.compare(corpus, losses=["softmax"], valid=corpus, **QUICK)
    assert result.estimated and result.seconds == 3 * 20_000


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_ctrl_c_keeps_the_rows_that_were_finished(corpus, flags):
    line = ["compare", corpus, "--losses", "ns,softmax", "--epochs", 60, "--dim", 400, *flags]
    command, pipe = [*W2V, *map(str, line), "--sample", "0"], subprocess.PIPE
    with subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True) as process:
        next(line for line in process.stderr if "with softmax" in line or "slice" in line)
        process.send_signal(signal.SIGINT)
        printed = process.communicate()[0]
    rows = [row["loss"] for row in json.loads(printed)["losses"]] if flags else printed.split()[:1]
    assert (process.returncode, rows) == (130, ["ns"])
