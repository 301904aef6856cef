"""Opening any of fastText's files."""

import struct

from w2v.foreign.fasttext.classifiers import read_classifier
from w2v.foreign.fasttext.layout import FastTextFile
from w2v.foreign.fasttext.words import read_vectors, whole_model
from w2v.runtime.errors import W2VError
from w2v.vectors.reading import OpenFile
from w2v.vectors.store import Vectors
from w2v.word2vec.models.model import Model


def read(opened: OpenFile) -> Model | Vectors:
    try:
        file = FastTextFile(opened.content(), opened.name)
        if file.is_classifier:
            return read_classifier(file, opened.encoding)
        vectors = read_vectors(file, opened.encoding)
    except (struct.error, ValueError) as error:
        cause = f"is a fastText model, but truncated or damaged ({error})"
        raise W2VError(f"{opened.name} {cause}") from error
    return whole_model(vectors) if opened.wanted == "model" else vectors
