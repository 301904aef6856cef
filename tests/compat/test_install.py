"""`install`, each time in a process of its own."""

import subprocess
import sys
from pathlib import Path

import pytest

from w2v import compat


def run_script(text):
    Path("script.py").write_text(text)
    done = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


@pytest.mark.parametrize("before", ["", "import gensim.models.ldamodel"])
def test_gensim_s_names_give_ours(before):
    assert run_script(f"""
{before}
import w2v.compat
w2v.compat.install()
w2v.compat.install()
import fasttext, gensim, gensim.downloader as api, importlib.metadata, importlib.util
from gensim.models.doc2vec import Doc2Vec, TaggedDocument
from gensim.models.fasttext import FastTextKeyedVectors, load_facebook_model
from gensim.models.ldamodel import LdaModel
from gensim.models.phrases import Phraser
from gensim.models.word2vec import LineSentence, Word2Vec
from gensim.utils import simple_preprocess
import fasttext.util
from fasttext import FastText
FastText.eprint = print
assert FastText.load_model is fasttext.load_model
assert gensim.models.Word2Vec is Word2Vec is w2v.compat.Word2Vec
assert fasttext is w2v.compat.fasttext and importlib.util.find_spec("gensim")
assert not importlib.util.find_spec("gensim.storage")
summary = importlib.metadata.metadata("gensim")["Summary"]
print(gensim.__version__, summary.split()[1], LdaModel.__module__)
""") == ["4.4.0", "w2v.compat.install()", "w2v.compat.models.ldamodel"]


def test_a_spawned_worker_gets_ours_too():
    Path("library.py").write_text(
        "import gensim\ndef owner(_): return gensim.models.Word2Vec.__module__"
    )
    assert run_script("""
if __name__ == "__main__":
    import multiprocessing, w2v.compat
    w2v.compat.install()
    import library
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        print(*pool.map(library.owner, [0]))
""") == ["w2v.compat.models.word2vec"]


def test_what_is_not_built_is_imported_and_refuses_by_name():
    from w2v.compat.models.doc2vec import Doc2Vec
    from w2v.compat.parsing.preprocessing import STOPWORDS

    class Mine(Doc2Vec):
        pass

    for use in (Doc2Vec, Mine, compat.models.Doc2Vec, lambda: Doc2Vec.load("m")):
        with pytest.raises(compat.Unsupported, match="no Doc2Vec"):
            use()
    with pytest.raises(compat.Unsupported, match="STOPWORDS"):
        assert "the" in STOPWORDS
    assert not hasattr(compat.models, "Word2Vek")


def test_the_vectors_own_attributes_are_as_plain_as_gensim_s():
    wv = compat.Word2Vec([list("abc")] * 50, sample=0, vector_size=2).wv
    arrays = {"vectors", "vectors_lockf", "expandos"}
    assert vars(wv).keys() == arrays | {"index_to_key", "key_to_index", "norms", "vector_size"}
