"""Answering to the names `gensim` and `fasttext`."""

import sys
from importlib import invalidate_caches
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path

GENSIM_VERSION = "4.4.0"  # that this layer follows

# It has modules of those names, and the metadata by which a library learns their versions.
_SITE = str(Path(__file__).with_name("site"))
_PARTS = "corpora downloader interfaces matutils models parsing scripts similarities test utils"


def install() -> None:
    """From here on in this process, `import gensim` and `import fasttext` give ours.

    Call it before importing the libraries that use them. It holds in the workers of
    `multiprocessing` and joblib too, which inherit `sys.path`.
    """
    for name in list(sys.modules):
        if name.partition(".")[0] in ("gensim", "fasttext"):
            del sys.modules[name]
    sys.path[:] = [_SITE, *(folder for folder in sys.path if folder != _SITE)]
    invalidate_caches()
    take_names()


def take_names() -> None:
    """The same module objects, so that each class is one class under both names."""
    gensim = module_from_spec(ModuleSpec("gensim", None, is_package=True))
    vars(gensim)["__version__"] = GENSIM_VERSION
    for part in _PARTS.split():
        vars(gensim)[part] = sys.modules[f"w2v.compat.{part}"]
    for name, module in list(sys.modules.items()):
        if name.startswith("w2v.compat.") and name.split(".")[2] in _PARTS.split():
            sys.modules[name.replace("w2v.compat", "gensim", 1)] = module
    binding = sys.modules["w2v.compat.fasttext"]
    sys.modules.update({"gensim": gensim, "fasttext": binding, "fasttext.FastText": binding})
    sys.modules["fasttext.util"] = binding.util
