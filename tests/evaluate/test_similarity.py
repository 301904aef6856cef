import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest
from gensim.models import KeyedVectors
from gensim.test.utils import datapath

import w2v
from tests.support import may_warn
from w2v.evaluate import datasets
from w2v.evaluate.similarity import read_ratings

CLEAN = "cat\tdog\t7.5\ncat\tcar\t1\nsun\tmoon\t6.25\n"


def read(text):
    Path("pairs.txt").write_bytes(text.encode())
    return read_ratings("pairs.txt").pairs


@pytest.mark.parametrize("name", ["wordsim353.tsv", "simlex999.txt"])
def test_figures_equal_gensim_s(news_vectors, name):
    ours = w2v.evaluate_similarity(w2v.load(news_vectors), datapath(name))
    pearson, spearman, unknown = KeyedVectors.load_word2vec_format(
        news_vectors
    ).evaluate_word_pairs(datapath(name))
    assert (ours.pearson, ours.spearman) == pytest.approx((pearson[0], spearman[0]), abs=1e-5)
    assert 100 * (1 - ours.answered / ours.total) == pytest.approx(unknown)


@pytest.mark.parametrize(
    "text",
    [
        *(CLEAN.replace("\t", mark) for mark in (",", ";", " ", ", ")),
        *(CLEAN.replace(".", ",").replace("\t", mark) for mark in "\t; "),
        'cat,dog,"7,5"\ncat,car,1\n"sun","moon","6,25"',
        "\ufeffRatings\r\nWord 1\tWord 2\tHuman (mean)\r\n# a note\r\n" + CLEAN,
        "Ratings of March 2024\n" + CLEAN,
        "w1\tw2\tPOS\tscore\tsd\ncat\tdog\tN\t7.5\t1\ncat\tcar\tN\t1\t2\nsun\tmoon\tN\t6.25\t3\n",
        "id;w1;w2;rank;score;note\np1;cat;dog;1;7,5;\np2;cat;car;3;1;odd\np3;sun;moon;2;6,25;\n",
        ",w1,w2,score\n0,cat,dog,7.5\n1,cat,car,1\n2,sun,moon,6.25\n",
    ],
)
@may_warn("taken as a heading")
def test_files_as_people_save_them_read_alike(text):
    assert read(text) == [("cat", "dog", 7.5), ("cat", "car", 1), ("sun", "moon", 6.25)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace(".", ",").replace("\t", ","), "line 1.*decimal commas"),
        (CLEAN + "sun\tstar\n", "line 4"),
        (CLEAN + "sun\tstar\tnan\n", "line 4"),
        ("w1,w2,x,y\ncat,dog,1,2\n", "which of w1, w2, x, y"),
        ("sun\tstar\tn/a\n" + CLEAN, "line 1"),
        ("", "empty"),
    ],
)
@may_warn("taken as a heading")
def test_a_bad_file_names_its_cause(text, cause):
    with pytest.raises(w2v.W2VError, match=cause):
        read(text)


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("W2V_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    Path("site").mkdir()
    for name in ("questions-words.txt", "wordsim353.tsv", "simlex999.txt"):
        content = Path(datapath(name)).read_bytes()  # gensim's wheel for Windows has CRLF
        Path("site", name).write_bytes(content.replace(b"\r\n", b"\n"))
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory="site"))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    for sets in (datasets.ANALOGY_SETS, datasets.SIMILARITY_SETS):
        for name, source in sets.items():
            url = f"http://127.0.0.1:{server.server_port}/{Path(source.url).name}"
            monkeypatch.setitem(sets, name, source._replace(url=url))
    yield server
    server.shutdown()
    server.server_close()


def test_a_named_set_is_fetched_once_and_offline_says_what_to_do(server, news_vectors):
    vectors = w2v.load(news_vectors)
    assert w2v.evaluate_analogies(vectors, "google").total == 19_544
    assert w2v.evaluate_similarity(vectors, "wordsim353").total == 353
    server.shutdown()
    server.server_close()
    assert w2v.evaluate_similarity(vectors, "wordsim353").total == 353
    with pytest.raises(w2v.W2VError, match=r"offline, get http.*simlex999\.txt"):
        w2v.evaluate_similarity(vectors, "simlex999")


def test_a_download_with_the_wrong_checksum_is_refused(server, news_vectors):
    sets = datasets.SIMILARITY_SETS
    sets["simlex999"] = sets["simlex999"]._replace(sha256=hashlib.sha256().hexdigest())
    with pytest.raises(w2v.W2VError, match="checksum"):
        w2v.evaluate_similarity(w2v.load(news_vectors), "simlex999")
