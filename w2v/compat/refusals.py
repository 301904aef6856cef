"""What gensim offers and this layer does not is refused by name, and never ignored."""

from typing import Any

import w2v

# Weights that gensim would train with, were a script to assign them.
_INTERNALS = ("syn1", "syn1neg", "cum_table", "vectors_vocab", "vectors_ngrams")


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
