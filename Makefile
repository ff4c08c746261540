PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
PIP := $(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadfile
# Kernels take their constants from ordinary modules, so any file may call for compiling. Only what changed is compiled.
SOURCES := setup.py $(shell find pipelines -name '*.py' -o -name '*.pxd')
export PATH := $(BIN):$(PATH):$(CURDIR)/.tools/bin

.PHONY: demo airflow test test-slow test-checked lint bench constraints

demo: .venv/.product .venv/.kernels
	rm -rf .demo
	example/demo.sh .demo

airflow: .venv/.airflow .venv/.kernels
	@exec $(BIN)/python example/local_airflow.py .airflow $(WIKI)

test: lint .venv/.kernels
	$(PYTEST)

test-slow: test-checked .venv/.kernels
	$(PYTEST) -m slow

# The same tests as `test`, on a copy of the package whose kernels check every index.
test-checked: .venv/.development .venv/.kernels
	MENTIONARY_CHECKED=1 $(BIN)/python setup.py --quiet build_ext
	rm -rf build/checked/package
	cp -RL pipelines build/checked/package
	cp -R build/checked/lib*/mentionary build/checked/package
	PYTHONPATH=$(CURDIR)/build/checked/package MENTIONARY_CHECKED=1 $(PYTEST)

lint: .venv/.development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.development .venv/.kernels
	$(BIN)/python -m benchmarks $(BENCH)

# Pins what is installed now, and leaves the build of torch open.
constraints: .venv/.development
	$(BIN)/pip freeze --exclude-editable | sed 's/+cpu$$//' > constraints.txt

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.cython: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) cython 'setuptools>=77'
	touch $@

.venv/.kernels: .venv/.cython $(SOURCES)
	@echo "Compiling what has changed of the kernels. All of them take a minute or two."
	$(BIN)/python setup.py --quiet build_ext --inplace
	$(BIN)/python -m compileall -q pipelines
	touch $@

# With the kernels compiled first, pip finds nothing left to compile.
EDITABLE := $(PIP) --no-build-isolation -e

.venv/.product: .venv/.cython | .venv/.kernels
	$(EDITABLE) '.[build,serve]'
	touch $@

.venv/.airflow: .venv/.cython | .venv/.kernels
	$(EDITABLE) '.[airflow,serve]'
	touch $@ .venv/.product

.venv/.development: .venv/.cython | .venv/.kernels
	$(EDITABLE) '.[dev,airflow]'
	touch $@ .venv/.product .venv/.airflow
