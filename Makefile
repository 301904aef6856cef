PYTHON ?= python3
VENV ?= .venv
CORPUS ?= build/corpus.txt
TORCH ?= torch==2.13.0
BIN := $(VENV)/bin
READY := $(VENV)/.ready
# The demo has an environment of its own, with none of the tests' packages.
DEMO := build/demo/bin
FASTTEXT := $(CURDIR)/build/fasttext
LIBRARIES := build/libraries
OLDEST := build/oldest
# The lower bounds in setup.cfg, as pins.
OLDEST_PYTHON = $(shell sed -n 's/^python_requires = >=//p' setup.cfg)
OLDEST_PINS = $(shell sed -nE 's/^ +(numpy|numba|llvmlite)>=([0-9.]+)(,.*)?$$/\1==\2/p' setup.cfg)

# The tests start hundreds of processes, which would each compile the Python that they import.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: test lint compiled test-oldest test-torch test-gensim test-libraries fasttext wheel demo bench quality

# The tests fill the cores already, and BLAS's idle threads spin.
test test-oldest: export OPENBLAS_NUM_THREADS = 1
test test-oldest test-gensim test-libraries fasttext bench: export PATH := $(PATH):$(FASTTEXT)/bin
test: $(READY)
	$(MAKE) -j2 compiled lint fasttext
	$(BIN)/pytest -q -n auto --dist worksteal

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# The loops that most tests need. Each of their processes would otherwise compile them at once.
compiled: $(READY)
	$(BIN)/python -c "from w2v.tools import warmup as w; w.warm_up('ns', w.USUAL); w.warm_up_classifiers(['softmax'])"

# The tests on the oldest Python, NumPy and Numba that we allow. It needs micromamba. TESTS picks some.
test-oldest: $(OLDEST)/.ready fasttext
	$(OLDEST)/bin/pytest -q $(or $(TESTS),-n auto --dist worksteal)

# Some tests compare with fastText's own program.
fasttext:
	@command -v fasttext >/dev/null || $(MAKE) -s build/fasttext/bin/fasttext \
		|| echo "Debian's fasttext is not available, so the tests that compare with it will skip."

# What needs PyTorch or spaCy: the adaptive softmax, --format static, and their recipes. They are
# too large a download for `test`.
test-torch: $(READY)
	$(BIN)/python -c "import torch" 2>/dev/null || $(BIN)/pip install -qq "$(TORCH)"
	$(BIN)/pip install -qq sentence-transformers spacy
	$(BIN)/pytest -q tests/word2vec/losses/test_gradients.py tests/foreign/test_static.py tests/cli/test_manual.py \
		-k "pytorch or transformers or spacy"

# gensim's own tests, from its wheel, against w2v.compat. They need two more packages.
test-gensim: $(READY) fasttext
	$(BIN)/pip install -qq pot testfixtures
	$(BIN)/python -m scripts.gensim_tests

# datatrove and fasttext-langdetect against w2v.compat, in an environment of their own.
test-libraries: fasttext
	$(PYTHON) -m venv $(LIBRARIES)
	$(LIBRARIES)/bin/pip install -qq --editable . datatrove==0.10.1 fasteners orjson requests
	$(LIBRARIES)/bin/pip install -qq --no-deps fasttext-langdetect==1.1.1
	$(LIBRARIES)/bin/python -m scripts.library_tests

# For release, with machine code for AVX2 and for AVX-512.
wheel:
	W2V_PRECOMPILE=all $(PYTHON) -m pip wheel -q --no-deps --wheel-dir dist .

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
quality: $(READY) build/corpus.txt build/prose.txt build/labelled
	$(BIN)/python -m scripts.quality $(WORDS)

build/corpus.txt: | $(DEMO)/w2v
	$(DEMO)/python scripts/build_corpus.py $@

build/labelled: scripts/build_labelled.py | $(DEMO)/w2v
	$(DEMO)/python scripts/build_labelled.py $@
	@touch $@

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

$(OLDEST)/.ready: setup.cfg
	rm -rf $(OLDEST)
	micromamba create -qy -p "$(CURDIR)/$(OLDEST)" --override-channels -c conda-forge python=$(OLDEST_PYTHON) pip
	$(OLDEST)/bin/pip install -qq --no-compile --editable ".[dev]" $(OLDEST_PINS)
	@touch $@

# apt gets package lists of its own, so it needs neither root nor the system's.
APT = apt-get -qq -oDir::State::Lists="$(FASTTEXT)/apt" -oDir::Cache="$(FASTTEXT)/apt" -oDebug::NoLocking=1
build/fasttext/bin/fasttext:
	command -v apt-get >/dev/null
	mkdir -p "$(FASTTEXT)/apt/partial" "$(FASTTEXT)/bin"
	cd "$(FASTTEXT)/apt" && $(APT) update && $(APT) download fasttext libfasttext0
	for package in "$(FASTTEXT)"/apt/*.deb; do dpkg-deb -x "$$package" "$(FASTTEXT)"; done
	rm -r "$(FASTTEXT)/apt"
	printf '#!/bin/sh\nLD_LIBRARY_PATH="%s" exec "%s" "$$@"\n' \
		"$$(dirname "$(FASTTEXT)"/usr/lib/*/libfasttext.so.0)" "$(FASTTEXT)/usr/bin/fasttext" > "$@.new"
	sh "$@.new" 2>&1 | grep -q skipgram
	chmod +x "$@.new" && mv "$@.new" "$@"
