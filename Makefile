PYTHON ?= python3.11
TORCH_INDEX ?=
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: card-model demo test lint test-llm soak docs pins

demo: $(INSTALLED)
	$(BIN)/python -m scripts.demo

test: lint
	$(BIN)/python -m scripts.postgres  # says what to install, if its server is missing
	command -v chromium >/dev/null || $(BIN)/playwright install chromium  # for the report's tests
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Starts `transformers serve` on loopback with a tiny chat model, and tests against it.
test-llm: $(INSTALLED)
	$(BIN)/pytest -m llm_server tests/chat/test_real_server.py

# Kills 50 runs at random moments while a reader searches. `make test` runs a short form.
soak: $(INSTALLED)
	$(BIN)/python -m scripts.soak --kills 50

# Trains the local reader of cards again, in about half an hour. Commit its weights rarely.
card-model: $(INSTALLED)
	$(BIN)/python -m training.cards.train
	$(BIN)/python -m training.cards.measure

# The reference pages that are generated from the code. A test fails while they are stale.
docs: $(INSTALLED)
	$(BIN)/python -m scripts.reference

# Bare name==version pins, which hold no address of a package index.
pins:
	$(BIN)/pip freeze --exclude-editable | sed 's/+cpu$$//' > constraints.txt

# torch goes first and alone, so that TORCH_INDEX can name an index of CPU builds.
$(INSTALLED): pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt torch $(if $(TORCH_INDEX),--index-url $(TORCH_INDEX))
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@
