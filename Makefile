# Every target sets up what it needs in .venv, given only Python 3.11 or later.
PYTHON ?= python3
BIN := .venv/bin
SYNC := $(BIN)/uv sync --quiet --frozen --inexact --compile-bytecode --python $(BIN)/python
# pip installs torch, so that a CPU build which it is set up to find is used in place of gigabytes of CUDA.
TORCH ?= torch==2.13.0
# The tests run side by side, so each keeps to one thread.
PYTEST := OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(BIN)/python -m pytest -q

.PHONY: demo demo-local test test-browser test-local test-providers test-install test-notebooks test-newest lint bench reference

demo: .venv/.base
	$(BIN)/fairslate demo

demo-local: .venv/.local
	$(BIN)/fairslate run fairslate/scenarios/bundled/survey -k 3 --llm local --out fairslate-demo-local

test: .venv/.dev
	$(PYTEST) -n auto --maxprocesses 4

test-browser: .venv/.dev .venv/node_modules/axe-core
	$(PYTEST) -m browser

test-local: .venv/.dev .venv/.local
	$(BIN)/python -m pytest -q -m local

test-providers: .venv/.dev .venv/.providers
	$(PYTEST) -m providers

test-install: .venv/.dev
	$(PYTEST) -m install

test-notebooks: .venv/.dev
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/jupyter execute notebooks/*.ipynb

# The newest release of every dependency, on a Python that can install them, in place of the locked ones.
NEWEST_PYTHON ?= python3.13
NEWEST := .venv/newest/bin/python
test-newest: | $(BIN)/uv
	$(BIN)/uv venv --quiet --clear --python $(NEWEST_PYTHON) .venv/newest
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(NEWEST) --editable '.[live]' --group dev 'solara[assets]'
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(NEWEST) -m pytest -q -n auto --maxprocesses 4
	$(NEWEST) -m pytest -q -m browser tests/simulation/test_live_example.py

lint: .venv/.dev
	$(BIN)/uv lock --quiet --check
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

reference: .venv/.dev
	$(BIN)/python docs/reference.py

bench: .venv/.dev
	$(BIN)/python -m compileall -q fairslate
	$(BIN)/python benchmarks/scale.py
	$(BIN)/python benchmarks/forms.py
	$(BIN)/python benchmarks/report.py
	$(BIN)/python benchmarks/simulation.py

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "fairslate needs Python 3.11 or later: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv

.venv/.base: pyproject.toml uv.lock | $(BIN)/uv
	$(SYNC) --no-default-groups
	@touch $@

.venv/.dev: pyproject.toml uv.lock | $(BIN)/uv
	$(SYNC)
	@touch $@

.venv/.providers: .venv/.dev
	$(SYNC) --extra anthropic --extra bedrock --extra gemini --extra ollama --extra openrouter
	@touch $@

.venv/node_modules/axe-core: | $(BIN)/uv
	npm install --silent --no-save --ignore-scripts --prefix .venv axe-core@4.10.3

.venv/.local: .venv/.base
	$(BIN)/python -m pip install --quiet '$(TORCH)'
	$(BIN)/uv export --quiet --frozen --no-hashes --no-emit-project --no-default-groups --extra local \
		--group serving --prune torch --output-file .venv/local.txt
	$(BIN)/uv pip install --quiet --python $(BIN)/python --no-deps -r .venv/local.txt
	@touch $@
