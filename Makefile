PYTHON ?= python3
BIN := .venv/bin
FOLDERS := algorithms configs flows reports tasks

.PHONY: demo test quick check wheel bench

demo: .venv/has-product
	$(BIN)/classlens demo --out demo

test: .venv/has-test
	$(BIN)/pytest --numprocesses 2 --dist worksteal

quick: .venv/has-test
	$(BIN)/pytest --numprocesses 2 --dist worksteal -m "not slow"

# mypy must find the five folders under the one name that they are installed as.
check: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p .venv/source/classlens
	for folder in $(FOLDERS); do ln -sfn ../../../$$folder .venv/source/classlens/$$folder; done
	cd .venv/source && ../bin/mypy --config-file ../../pyproject.toml --package classlens

# Builds the wheel and runs the demo from it, away from the checkout.
wheel: .venv/has-product
	.ci/wheel

bench: .venv/has-dev
	$(BIN)/python benchmarks/run.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-product: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@ .venv/has-test .venv/has-product
