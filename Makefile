PYTHON ?= python3
BIN := .venv/bin

.PHONY: report test lint docs examples mutate

report: .venv/.installed
	$(BIN)/cuinference report $(INPUT) --out report

test: .venv/.installed-dev
	$(BIN)/pytest -q -n 2 --dist loadfile

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/.installed-docs
	$(BIN)/sphinx-build --quiet --fresh-env --fail-on-warning --conf-dir docs/site docs site
	@echo Open site/index.html

examples: .venv/.installed-dev
	$(BIN)/python -m tests.manual $(PAGES)

mutate: .venv/.installed-mutation
	$(BIN)/python -m tests.mutation $(FILES)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[dev]'
	@touch $@ .venv/.installed

.venv/.installed-docs: .venv/.installed
	$(BIN)/pip install --quiet --editable '.[docs]'
	@touch $@

.venv/.installed-mutation: .venv/.installed-dev
	$(BIN)/pip install --quiet --editable '.[mutation]'
	@touch $@
