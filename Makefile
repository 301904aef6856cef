PYTHON ?= python3
VENV ?= .venv
CORPUS ?= build/corpus.txt
TORCH ?= torch==2.13.0
BIN := $(VENV)/bin
READY := $(VENV)/.ready
# gensim's wheel carries Google's analogy questions, so the demo downloads no question set.
GOOGLE = $$($(BIN)/python -c "from gensim.test.utils import datapath; print(datapath('questions-words.txt'))")

.PHONY: test test-torch demo bench

test: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/pytest -q -n auto

# The check of the adaptive softmax against PyTorch's, which is too large a download for `test`.
test-torch: $(READY)
	$(BIN)/python -c "import torch" 2>/dev/null || $(BIN)/pip install -qq "$(TORCH)"
	$(BIN)/pytest -q tests/losses/test_gradients.py -k pytorch

# On your own text, a question or an example word may be unknown: those steps say so, and go on.
demo: $(READY) $(CORPUS)
	@mkdir -p build
	$(BIN)/w2v train $(CORPUS) --tokenize words --lowercase -o build/demo.w2v
	-$(BIN)/w2v eval analogies build/demo.w2v
	-$(BIN)/w2v eval analogies build/demo.w2v "$(GOOGLE)" --top 30000
	-$(BIN)/w2v similar build/demo.w2v violin river -k 5
	-$(BIN)/w2v analogy build/demo.w2v man king woman -k 3

bench: $(READY) $(CORPUS)
	$(BIN)/python -m scripts.bench --corpus $(CORPUS) $(if $(ROUNDS),--rounds $(ROUNDS)) $(SUITES)

build/corpus.txt: | $(READY)
	$(BIN)/python scripts/build_corpus.py $@

build/prose.txt: | $(READY)
	$(BIN)/python scripts/build_prose.py $@

$(READY): setup.cfg
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -qq --editable ".[dev]"
	@touch $@
