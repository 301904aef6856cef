PYTHON ?= python3
VENV ?= .venv
CORPUS ?= build/corpus.txt
TORCH ?= torch==2.13.0
BIN := $(VENV)/bin
READY := $(VENV)/.ready
# The demo has an environment of its own, with none of the tests' packages.
DEMO := build/demo/bin

# The tests start hundreds of processes, which would each compile the Python that they import.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: test test-torch demo bench quality

# The tests fill the cores already, and BLAS's idle threads spin.
test: export OPENBLAS_NUM_THREADS = 1
test: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/pytest -q -n auto --dist worksteal

# The adaptive softmax against PyTorch's, and the recipe for it. It is too large a download for `test`.
test-torch: $(READY)
	$(BIN)/python -c "import torch" 2>/dev/null || $(BIN)/pip install -qq "$(TORCH)"
	$(BIN)/pytest -q tests/losses/test_gradients.py tests/cli/test_manual.py -k pytorch

# On your own text, a question or an example word may be unknown: those steps say so, and go on.
demo: $(DEMO)/w2v $(CORPUS)
	$(DEMO)/w2v train $(CORPUS) --tokenize words --lowercase -o build/demo.w2v
	-$(DEMO)/w2v eval analogies build/demo.w2v
	-test -e build/google.txt || $(DEMO)/python scripts/fetch_questions.py build/google.txt
	-$(DEMO)/w2v eval analogies build/demo.w2v build/google.txt --top 30000
	-$(DEMO)/w2v similar build/demo.w2v violin river -k 5
	-$(DEMO)/w2v analogy build/demo.w2v man king woman -k 3

bench: $(READY) $(CORPUS)
	$(BIN)/python -m scripts.bench --corpus $(CORPUS) $(if $(ROUNDS),--rounds $(ROUNDS)) $(SUITES)

# WORDS picks the cases by their names. With WORDS=--record, their figures are recorded anew.
quality: export OPENBLAS_NUM_THREADS = 1
quality: $(READY) build/corpus.txt build/prose.txt
	$(BIN)/python -m scripts.quality $(WORDS)

build/corpus.txt: | $(DEMO)/w2v
	$(DEMO)/python scripts/build_corpus.py $@

build/prose.txt: | $(DEMO)/w2v
	$(DEMO)/python scripts/build_prose.py $@

$(DEMO)/w2v: setup.cfg
	$(PYTHON) -m venv build/demo
	$(DEMO)/pip install -qq --editable .
	@touch $@

$(READY): setup.cfg
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -qq --no-compile --editable ".[dev]"
	@touch $@
