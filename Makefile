PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadfile
export PATH := $(BIN):$(PATH):$(CURDIR)/.tools/bin

.PHONY: demo airflow test test-slow lint bench constraints

demo: .venv/.product
	rm -rf .demo
	example/demo.sh .demo

airflow: .venv/.airflow
	@exec $(BIN)/python example/local_airflow.py .airflow

test: lint
	$(PYTEST)

test-slow: .venv/.development
	$(PYTEST) -m slow

lint: .venv/.development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.development
	$(BIN)/python -m benchmarks $(BENCH)

# Pins what is installed now, leaving open whether torch is a CPU build.
constraints: .venv/.development
	$(BIN)/pip freeze --exclude-editable | sed 's/+cpu$$//' > constraints.txt

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[build,serve]'
	touch $@

.venv/.airflow: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[airflow,serve]'
	touch $@ .venv/.product

.venv/.development: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[dev,airflow]'
	touch $@ .venv/.product .venv/.airflow
