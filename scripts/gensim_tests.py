"""Run gensim's own tests, from its installed wheel, against `w2v.compat`.

It fails if a test does that is not listed below, or if a listed one passes. Arguments go to pytest.
"""

import os
import sys
import tempfile
from collections import Counter
from fnmatch import fnmatch
from pathlib import Path
from types import ModuleType

import gensim.test.utils
import pytest

import w2v.compat
from w2v.compat.refusals import stand_ins

FILES = ["test_word2vec", "test_keyedvectors", "test_fasttext", "test_phrases"]
KNOWN_FAILURES = {
    "want a public feature": """TestWMD::* test_wm_distance test_estimate_memory
        test_word2vec_stand_alone_script test_save_load_custom_scorer""",
    "want an exception's type, a guard or a line in the log": """test_too_short_* test_*_warning
        test_train_hs_and_neg test_train_with_explicit_param test_no_training_c_format
        test_load_on_class_error test_*_with_standard_persistence test_predict_output_word""",
    "want hs in a fastText file": "SaveFacebookFormatModelTest::* SaveGensimByteIdentityTest::*",
    "use internals": """test_load_old_model test_load_old_model_separates test_vocab
        Native*::test_sanity test_cython* LoadWord2VecFormatTest::* NgramsTest::*
        UnicodeVocabTest::* TestFromfile::* UnpackTest::*""",
}


def stand_in_for_gensim() -> Path:
    """Only the tests' folder and helpers stay gensim's. Its internals import, and refuse."""
    package, helpers = gensim.test, gensim.test.utils
    w2v.compat.install()
    sys.modules.update({"gensim.test": package, "gensim.test.utils": helpers})
    vars(sys.modules["gensim"])["test"] = package
    models = w2v.compat.models
    for name in ("_fasttext_bin", "fasttext_inner"):
        module = sys.modules[f"gensim.models.{name}"] = vars(models)[name] = ModuleType(name)
        vars(module)["__getattr__"] = stand_ins(f"gensim.models.{name}")
    vars(models.fasttext)["_unpack"] = None
    return Path(package.__path__[0])


class Tally:
    def __init__(self) -> None:
        self.counts, self.surprises = Counter[str](), list[str]()

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        """One file imports a class of another's, whose tests would run twice."""
        items[:] = [i for i in items if i.function.__module__ == i.module.__name__]

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when != "call" and report.passed:
            return
        known = (why for why, names in KNOWN_FAILURES.items() if _is_among(report.nodeid, names))
        why = next(known, None)
        self.counts[(why or "unexpected") if report.failed else report.outcome] += 1
        if not report.skipped and report.failed != bool(why):
            self.surprises.append(f"{report.nodeid} {report.outcome}")


def _is_among(test: str, names: str) -> bool:
    return any(fnmatch(test, f"*::{name}") for name in names.split())


def main() -> None:
    folder, tally = stand_in_for_gensim(), Tally()
    options = ["-q", "--tb=no", "-rN", "--disable-warnings", "-p", "no:cacheprovider"]
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)  # some tests write where they run
        paths = [str(folder / f"{name}.py") for name in FILES]
        status = pytest.main([*options, "-c", os.devnull, *paths, *sys.argv[1:]], [tally])
    for outcome, count in tally.counts.most_common():
        print(f"{count:4}  {outcome}")
    sys.exit("\n".join(tally.surprises) or status > pytest.ExitCode.TESTS_FAILED)


if __name__ == "__main__":
    main()
