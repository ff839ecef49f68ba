PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PDFS ?= fixtures
PEERS ?= .cache/peers
DEMO_STORE := .cache/demo.db
ASK := $(BIN)/chunkwright search -k 1 --store $(DEMO_STORE)

.PHONY: demo test install lint peers speed scaling

demo: install
	$(BIN)/chunkwright ingest fixtures --store $(DEMO_STORE)
	$(ASK) "医疗费是多少"
	$(ASK) "Why did the spillway cost more than planned?"
	$(ASK) "When must an invoice be paid?"
	$(ASK) "图书逾期怎么收费"

test: lint
	$(BIN)/pytest

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

speed: install peers
	$(BIN)/python -m benchmarks.speed --environment $(PEERS) $(PDFS)

scaling: install
	$(BIN)/python -m benchmarks.scaling

# Apart from ours, since one peer is under the AGPL.
peers: $(PEERS)/.installed

$(PEERS)/.installed: benchmarks/peers.txt
	test -x $(PEERS)/bin/pip || $(PYTHON) -m venv $(PEERS)
	$(PEERS)/bin/pip install --requirement $<
	touch $@

install: $(VENV)/.installed

$(VENV)/.installed: pyproject.toml constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --constraint constraints.txt --editable '.[all,dev]'
	touch $@
