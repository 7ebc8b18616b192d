PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: run test test-llm lint format samples

run: $(INSTALLED)
	$(BIN)/doctally serve $(if $(PORT),--port $(PORT))

test: $(INSTALLED)
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -n 2 --dist loadfile

test-llm: $(INSTALLED)
	@command -v ollama >/dev/null || test -x .venv/ollama/bin/ollama || $(BIN)/python scripts/install_ollama.py .venv/ollama
	PATH="$$PATH:$(CURDIR)/.venv/ollama/bin" $(BIN)/python -m pytest -m llm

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
