"""gensim's other modules and classes. A library may import them, and only using one is refused."""

import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from typing import Any

from w2v.compat.refusals import left_out

_MODULES = """
    corpora corpora.dictionary corpora.mmcorpus corpora.textcorpus corpora.wikicorpus downloader
    fasttext.util interfaces matutils models.atmodel models.basemodel models.coherencemodel
    models.doc2vec models.ensemblelda models.hdpmodel models.ldamodel models.ldamulticore
    models.ldaseqmodel models.lsimodel models.nmf models.poincare models.rpmodel models.tfidfmodel
    models.translation_matrix parsing parsing.porter parsing.preprocessing scripts
    scripts.glove2word2vec similarities similarities.annoy similarities.docsim test test.utils
""".split()  # noqa: SIM905


class _Unbuilt(type):
    """A class, so that it serves in annotations and as a base. It stands for functions too."""

    def __call__(cls, *_: Any, **__: Any) -> Any:
        raise left_out(cls.__mro__[-2].__name__)  # its own name, if this is a subclass

    __iter__ = __contains__ = __getitem__ = __call__

    def __getattr__(cls, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return cls


def stand_ins(module: str, names: str | None = None) -> Callable[[str], type]:
    """A module's `__getattr__`, which gives these names, or else any that is not private."""

    def stand_in(name: str) -> type:
        if name.startswith("_") or (names and name not in names.split()):
            raise AttributeError(f"module {module!r} has no attribute {name!r}")
        made = _Unbuilt(name, (), {"__module__": module})
        setattr(sys.modules[module], name, made)
        return made

    return stand_in


def add_modules(package: str) -> None:
    """Each module follows its parent in the list."""
    for name in (f"{package}.{each}" for each in _MODULES):
        module = sys.modules[name] = module_from_spec(ModuleSpec(name, None, is_package=True))
        module.__getattr__ = stand_ins(name)  # type: ignore[method-assign]
        parent, _, child = name.rpartition(".")
        setattr(sys.modules[parent], child, module)
