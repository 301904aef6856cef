"""Setting a run up: afresh, from earlier vectors, or from a checkpoint."""

from dataclasses import dataclass

from w2v.config import Config
from w2v.corpus.reader import Corpus, CountedText
from w2v.corpus.sources import Source
from w2v.corpus.vocabulary import Vocabulary
from w2v.errors import W2VError
from w2v.machine import usable_cores
from w2v.progress import Progress, log
from w2v.training import checkpoints, preparing
from w2v.training.checkpoints import Checkpointer
from w2v.training.continuing import Start
from w2v.training.heldout import NO_PAIRS
from w2v.training.network import Network
from w2v.training.request import Request
from w2v.training.run import Run, State
from w2v.training.transport import Transport
from w2v.vectors.io.reading import load_model
from w2v.vectors.model import Model


@dataclass
class Job:
    """Rank 0 calls `read`; then every rank calls `start`."""

    request: Request
    transport: Transport
    progress: Progress
    config: Config | None = None
    corpus: Corpus | None = None
    valid: Corpus | None = None
    earlier: Start | None = None
    saved: Model | None = None

    def read(self) -> None:
        request, given, resume = self.request, self.request.settings, self.request.resume
        self.earlier = None if request.init is None else Start(request.init, given.get("encoding"))
        if resume:
            self.saved = load_model(resume)
            config = checkpoints.resumed_config(self.saved, resume, given, self.transport.size)
            if config.early_stop and request.valid is None:
                raise W2VError(f"{resume} was started with --early-stop: give its --valid again")
        else:
            config = self.earlier.config(given) if self.earlier else Config.from_options(given)

        text = CountedText(request.corpus, config, request.temp_dir, self.progress)
        if resume and self.saved:
            self.corpus = text.encode(Vocabulary(self.saved.words, self.saved.counts.copy()))
            checkpoints.check_same_corpus(self.saved, resume, self.corpus)
            log.info(f"Resuming {resume} after {len(self.saved.epochs)} of {config.epochs} epochs")
        else:
            vocabulary = preparing.choose_vocabulary(text, config, request.read_vocab)
            if self.earlier:
                vocabulary = self.earlier.extend(vocabulary, text, config.freeze)
            self.corpus = preparing.encode_for_training(text, vocabulary, config)
        threads = self.transport.cores
        self.config = config.for_corpus(self.corpus.tokens, len(self.corpus.vocabulary), threads)
        if request.valid is not None:
            self._read_valid(request.valid, self.config, self.corpus.vocabulary)

    def _read_valid(self, source: Source, config: Config, vocabulary: Vocabulary) -> None:
        self.valid = CountedText(source, config, self.request.temp_dir).encode(vocabulary)
        if self.valid.longest_line < 2:
            raise W2VError(NO_PAIRS)
        stops_by = self.saved.checkpoint["valid"] if self.saved and self.saved.checkpoint else None
        if config.early_stop and stops_by not in (None, self.valid.fingerprint):
            raise W2VError("--valid differs from the text that the checkpoint was started with")

    def start(self) -> Run:
        request, transport = self.request, self.transport
        corpus = preparing.share_corpus(self.corpus, transport, request.temp_dir)
        config, earlier, saved = transport.share((self.config, self.earlier, self.saved))
        assert config
        if saved and saved.checkpoint:
            network = Network(config, corpus, saved.tables, saved.checkpoint["frozen_words"])
        elif earlier:
            structure = earlier.structure(config, corpus.vocabulary)
            network = Network(config, corpus, structure, len(earlier.words) * config.freeze)
        else:
            network = Network(config, corpus)
        threads = config.threads or 1
        replicas = threads if config.deterministic and threads > 1 else int(transport.size > 1)
        network.check_memory((1 + replicas + config.early_stop) * transport.neighbours)
        preparing.announce(network, corpus, min(threads, usable_cores()) * transport.size)

        state = State.restore(saved, network) if saved else State(network.new_weights())
        if earlier:
            state.tables = earlier.fill(network, state.weights)
        checkpointer = Checkpointer(request.checkpoint or request.resume, request.checkpoint_every)
        return Run(network, corpus, state, self.valid, checkpointer, transport, self.progress)
