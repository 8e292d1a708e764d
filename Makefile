PYTHON ?= python3
BIN := .venv/bin
INSTALL := PYTHONWARNINGS="ignore:Editable installation" $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt
QUICK := datasets files_read media rules own_questions/test_options.py results svg/test_fouls.py tasks/test_each_task.py

.PHONY: demo test quick lint

# The tests' packages are compiled as they are first imported, since most of PyTorch never is.
unexport PYTHONDONTWRITEBYTECODE

demo: .venv/for-demo
	@$(BIN)/eyechart demo

# The tests' processes fill the cores, so a library's own threads would only spin.
test quick: export OMP_NUM_THREADS = 1

# Compiled first, since tests start many commands. The real model runs beside the rest.
test: .venv/compiled
	$(BIN)/python -m compileall -q src tasks solvers scorers
	$(BIN)/pytest -q -m model tests/calls/test_hf_vision.py & model=$$!; \
	$(BIN)/pytest -q -n 3 --dist worksteal -m "not model"; rest=$$?; \
	wait $$model && exit $$rest

quick: .venv/for-tests
	$(BIN)/pytest -q -n 2 --dist worksteal $(addprefix tests/,$(QUICK))

lint: .venv/for-tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy --strict

# Or each of the tests' processes would compile the same packages at the same time.
.venv/compiled: .venv/for-tests
	$(BIN)/python -c 'import tests.preloaded'
	-$(BIN)/pytest -q --collect-only >/dev/null
	@touch $@

.venv/bin/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("eyechart needs Python 3.11 or later: make PYTHON=python3.11")'
	@$(PYTHON) -m venv .venv
	@$(INSTALL) --upgrade pip

.venv/for-demo: pyproject.toml constraints.txt | .venv/bin/python
	@echo "Installing eyechart and PyTorch into .venv (the first time only; a few minutes)…"
	@$(INSTALL) -e ".[demo,resvg]"
	@touch $@

.venv/for-tests: pyproject.toml constraints.txt | .venv/bin/python
	@echo "Installing eyechart, PyTorch and the test tools into .venv…"
	@$(INSTALL) --no-compile -e ".[demo,resvg,lettering,dev]"
	@touch .venv/for-demo $@
