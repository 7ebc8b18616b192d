PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
DEV := .venv/installed-dev
HAYSTACK := .venv/haystack
EVAL ?= ../shared/eval

.PHONY: run test test-llm bench bench-scale lint format samples pictures

run: $(INSTALLED)
	$(BIN)/doctally serve $(if $(PORT),--port $(PORT))

# The tests start many processes. Where Python keeps no bytecode by itself, each would compile the package again.
test: $(DEV)
	$(BIN)/python -m compileall -q src
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -n 2 --dist loadfile --no-loadscope-reorder

test-llm: $(DEV)
	@command -v ollama >/dev/null || test -x .venv/ollama/bin/ollama || $(BIN)/python scripts/install_ollama.py .venv/ollama
	PATH="$$PATH:$(CURDIR)/.venv/ollama/bin" $(BIN)/python -m pytest -m llm

bench: $(DEV) $(HAYSTACK)/installed
	$(BIN)/python benchmarks/speed.py $(EVAL) $(HAYSTACK)/bin/python $(ROUNDS)

bench-scale: $(DEV)
	$(BIN)/python benchmarks/scale.py $(addprefix $(EVAL)/sets/,projects general practice)

lint: $(DEV)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(DEV)
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

samples: $(DEV)
	$(BIN)/python scripts/make_samples.py

pictures: $(DEV)
	PYTHONPATH=tests $(BIN)/python scripts/take_pictures.py

$(INSTALLED): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15) and "Python 3.11 to 3.14 is needed. Try: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	sh scripts/install_torch.sh $(BIN)/python requirements.txt $(TORCH_INDEX)
	$(BIN)/python -m pip install -c requirements.txt -e .
	touch $@

$(DEV): $(INSTALLED)
	$(BIN)/python -m pip install -c requirements.txt -e '.[dev]'
	touch $@

$(HAYSTACK)/installed: benchmarks/rivals/requirements.txt
	$(PYTHON) -m venv $(HAYSTACK)
	sh scripts/install_torch.sh $(HAYSTACK)/bin/python $< $(TORCH_INDEX)
	$(HAYSTACK)/bin/python -m pip install -r $<
	touch $@
