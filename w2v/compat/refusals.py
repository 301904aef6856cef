"""What gensim offers and this layer does not is refused by name, and never ignored.

A library may still import gensim's other modules and classes: only using one is refused.
"""

import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from typing import Any

import w2v

# Weights that gensim would train with, were a script to assign them.
_INTERNALS = ("syn1", "syn1neg", "cum_table", "vectors_vocab", "vectors_ngrams")
_MODULES = """
    corpora corpora.dictionary corpora.mmcorpus corpora.textcorpus corpora.wikicorpus downloader
    fasttext.util interfaces matutils models.atmodel models.basemodel models.coherencemodel
    models.doc2vec models.ensemblelda models.hdpmodel models.ldamodel models.ldamulticore
    models.ldaseqmodel models.lsimodel models.nmf models.poincare models.rpmodel models.tfidfmodel
    models.translation_matrix parsing parsing.porter parsing.preprocessing scripts
    scripts.glove2word2vec similarities similarities.annoy similarities.docsim test test.utils
""".split()  # noqa: SIM905


class Unsupported(w2v.SettingsError, NotImplementedError):
    """An argument or a name of gensim's that w2v cannot honour."""


def require_defaults(**arguments: tuple[Any, Any]) -> None:
    """Each keyword has the value that was given, and the only one that can be honoured."""
    for name, (given, only) in arguments.items():
        if given != only:
            raise Unsupported(f"w2v.compat cannot honour {name}={given!r}; leave {name} out")


def refuse_others(keywords: dict[str, Any]) -> None:
    """Refuse any of these keywords that has a value."""
    require_defaults(**{name: (value, None) for name, value in keywords.items()})


def left_out(name: str) -> Unsupported:
    """For a name that is there to be imported or looked up, and refuses to be used."""
    return Unsupported(f"w2v.compat has no {name}; docs/switching.md lists what it leaves out")


class Partial:
    """A class that has only some of the attributes of gensim's, and says so of the rest."""

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(
            f"w2v.compat's {type(self).__name__} has no {name!r}. It follows gensim 4, and "
            "docs/switching.md lists what it leaves out."
        )

    def __setattr__(self, name: str, value: Any) -> None:
        if name in _INTERNALS:
            raise Unsupported(f"w2v.compat cannot honour a change to {name}; change wv.vectors")
        super().__setattr__(name, value)

    def __setstate__(self, state: Any) -> None:
        """After `install`, `pickle.load` would fill this class with gensim's own attributes."""
        attributes, slots = state if isinstance(state, tuple) else (state, {})
        if not {"_source", "_trained"} & {*attributes, *slots}:
            raise Unsupported(f"gensim pickled this: open it with {type(self).__name__}.load")
        for name, value in (attributes | slots).items():
            object.__setattr__(self, name, value)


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
