PYTHON ?= python3
BIN := .venv/bin

# Modules that only an isolated room runs, and that the other systems refuse to start.
LINUX_ONLY := isolate/(inside|remounter|git/command|network/pasta)\.py
NOT_ON_WINDOWS := isolate/(?!exec.*\.py|project/folder\.py).*\.py|cli/asking\.py

.PHONY: install demo test types

install: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

demo: install
	$(BIN)/python fixtures/demo.py

types: install
	$(BIN)/mypy --platform linux
	$(BIN)/mypy --platform darwin --cache-dir .mypy_cache/darwin --follow-imports silent --exclude '$(LINUX_ONLY)'
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32 --follow-imports silent --exclude '$(NOT_ON_WINDOWS)'

test: install types
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/lint-imports --no-cache
	$(BIN)/pytest -q -rs -n auto
