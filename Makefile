# Needs Python 3.11 or later. Everything else is fetched into .tools/, .venv/ and node_modules/.

PYTHON ?= $(shell for name in python3 python3.13 python3.12 python3.11 python3.14; do \
	$$name -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$name && break; done)
python = $(or $(PYTHON),$(error Plait needs Python 3.11 or later. Install it, or name it: make PYTHON=/path/to/python))

BIN := .venv/bin
UV := .tools/uv/bin/uv
NPM := .tools/bin/npm
# Without cached bytecode, each start of the server compiles every module again.
unexport PYTHONDONTWRITEBYTECODE
export PATH := $(CURDIR)/.venv/bin:$(CURDIR)/.tools/bin:$(PATH)
# Playwright's own Node needs libatomic, which a minimal system lacks.
export PLAYWRIGHT_NODEJS_PATH := $(CURDIR)/.tools/bin/node

.PHONY: run test lint soak smoke bench memory types lock wheel shell packages web browser
.NOTPARALLEL:

# Pass options through ARGS, as in `make run ARGS='--port 9000'` or `make test ARGS='-k outbox'`.
run: web
	@exec $(BIN)/plait serve $(ARGS)

test: lint web browser
	$(NPM) test
	$(BIN)/pytest -n 3 --dist worksteal $(ARGS)

lint: .venv/.dev packages
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(NPM) run lint

soak: web browser
	$(BIN)/pytest -m soak --timeout 0 $(ARGS)

smoke: web browser
	$(BIN)/pytest -m smoke --timeout 3600 $(ARGS)

bench: web browser
	$(BIN)/python -m ops.bench $(ARGS)

memory: .venv/.dev web
	$(BIN)/python -m ops.bench soak

types: .venv/.dev packages
	$(BIN)/python -m ops.generate_types

# Keeps the versions already chosen; ARGS=--upgrade moves to the newest.
lock: $(UV)
	$(UV) pip compile pyproject.toml --group dev --universal --python-version 3.11 --quiet \
		--no-annotate --custom-compile-command 'make lock' --output-file constraints.txt $(ARGS)
	$(UV) pip compile server/plait/sandbox/libraries.in --universal --python-version 3.11 --quiet \
		--no-annotate --custom-compile-command 'make lock' --output-file server/plait/sandbox/libraries.txt $(ARGS)

wheel: $(UV)
	$(UV) build --wheel --python $(python)

# Prepares the Xcode project in mobile_bridge/shell. Nothing else needs its packages.
shell: web
	cd mobile_bridge/shell && npm install --no-package-lock --no-audit --no-fund && node build.mjs

web: .venv/.web
	@$(BIN)/python -m ops.setup.web build

packages: .venv/.web
	@$(BIN)/python -m ops.setup.web install

browser: .venv/.dev packages
	@$(BIN)/python -m ops.setup.browser

# One stamp for each dependency group, so that `make run` does not wait for the test tools.
.venv/.web .venv/.dev: .venv/.%: pyproject.toml constraints.txt .venv/pyvenv.cfg | $(UV)
	$(UV) pip install --compile-bytecode --python $(BIN)/python --constraints constraints.txt --editable . --group $*
	@touch $@

.venv/pyvenv.cfg: | $(UV)
	$(UV) venv --python "$$($(python) -c 'import sys; print(sys.executable)')" .venv

$(UV): ops/setup/uv.py
	$(python) -m ops.setup.uv
	@touch $@
