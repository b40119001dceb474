PYTHON ?= python3
BIN := .venv/bin

# Modules are compiled on their first import. Unless that is kept, each process of the tests compiles torch again.
unexport PYTHONDONTWRITEBYTECODE

# glibc would give each large tensor back to the system, and fault the next one in again.
pytest quick: export MALLOC_MMAP_THRESHOLD_ := 1000000000
pytest quick: export MALLOC_TRIM_THRESHOLD_ := 2000000000

.PHONY: install run quick test pytest lint wheel deploy

install: .venv/installed

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --editable '.[dev]'
	touch $@

run: install
	$(BIN)/python app.py

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

quick: install
	HF_HUB_OFFLINE=1 DEPICTED_TEST_MODELS=.venv/no-models $(BIN)/pytest -q -n 2 --dist loadgroup -m "not slow" $(ARGS)

test: install
	$(MAKE) --no-print-directory --jobs 2 lint pytest

pytest: install
	$(BIN)/pytest -n 3 --dist loadgroup --no-loadscope-reorder $(ARGS)

wheel: install
	$(BIN)/python -m build --wheel

deploy: install
	$(BIN)/python -m tools.deploy '$(SPACE)' '$(HARDWARE)'
