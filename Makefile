PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
HAYSTACK := .venv/haystack
EVAL ?= ../shared/eval

.PHONY: run test test-llm bench bench-scale lint format samples

run: $(INSTALLED)
	$(BIN)/doctally serve $(if $(PORT),--port $(PORT))

# The tests start many processes. Where Python keeps no bytecode by itself, each would compile the package again.
test: $(INSTALLED)
	$(BIN)/python -m compileall -q src
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -n 2 --dist loadfile --no-loadscope-reorder

test-llm: $(INSTALLED)
	@command -v ollama >/dev/null || test -x .venv/ollama/bin/ollama || $(BIN)/python scripts/install_ollama.py .venv/ollama
	PATH="$$PATH:$(CURDIR)/.venv/ollama/bin" $(BIN)/python -m pytest -m llm

bench: $(INSTALLED) $(HAYSTACK)/installed
	$(BIN)/python benchmarks/speed.py $(EVAL) $(HAYSTACK)/bin/python $(ROUNDS)

bench-scale: $(INSTALLED)
	$(BIN)/python benchmarks/scale.py $(addprefix $(EVAL)/sets/,projects general practice)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(INSTALLED)
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

samples: $(INSTALLED)
	$(BIN)/python scripts/make_samples.py

$(INSTALLED): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed. Try: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(if $(TORCH_INDEX),$(BIN)/python -m pip install --index-url $(TORCH_INDEX) $(shell grep '^torch==' requirements.txt))
	$(BIN)/python -m pip install -r requirements.txt
	$(BIN)/python -m pip install --no-deps -e .
	touch $@

$(HAYSTACK)/installed: benchmarks/rivals/requirements.txt
	$(PYTHON) -m venv $(HAYSTACK)
	$(if $(TORCH_INDEX),$(HAYSTACK)/bin/python -m pip install --index-url $(TORCH_INDEX) $(shell grep '^torch==' $<))
	$(HAYSTACK)/bin/python -m pip install -r $<
	touch $@
