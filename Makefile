PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PDFS ?= fixtures
PEERS ?= .cache/peers
TESSERACT := tesseract-ocr tesseract-ocr-eng tesseract-ocr-chi-sim tesseract-ocr-chi-tra fontconfig fonts-wqy-zenhei
LIBREOFFICE := libreoffice-writer libreoffice-calc libreoffice-impress procps
TOOLS := $(TESSERACT) $(LIBREOFFICE) chromium
DOCX ?= fixtures
DEMO_STORE := .cache/demo.db
ASK := $(BIN)/chunkwright search -k 1 --store $(DEMO_STORE)

.PHONY: demo test quick quick-lint quick-tests pytest install lint tools peers accuracy speed word-speed scaling faults cluster fuzz sync-speed throughput calls

demo: install
	$(BIN)/chunkwright ingest fixtures --store $(DEMO_STORE)
	$(ASK) "医疗费是多少"
	$(ASK) "Why did the spillway cost more than planned?"
	$(ASK) "When must an invoice be paid?"
	$(ASK) "图书逾期怎么收费"

test:
	$(MAKE) --jobs 2 install tools
	$(MAKE) --jobs 2 lint pytest

quick: install
	$(MAKE) --jobs 2 quick-lint quick-tests

quick-tests: install
	$(BIN)/pytest --numprocesses 2 -m "not slow"

pytest: install
	$(BIN)/pytest --numprocesses 2 --dist loadgroup

# Installs only as root with apt, and otherwise says what the tests need.
tools:
	@if dpkg --status $(TOOLS) >/dev/null 2>&1; then :; \
	elif [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null; then \
		apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends $(TOOLS); \
	else echo "The tests need Tesseract, LibreOffice and Chromium. On Debian: sudo apt-get install $(TOOLS)" >&2; fi

# Each platform has a cache of its own, or every run would start from cold.
lint: quick-lint
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/mypy --platform darwin --cache-dir .mypy_cache/darwin

quick-lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

speed: install peers
	$(BIN)/python -m benchmarks.speed --environment $(PEERS) $(PDFS)

accuracy: install
	$(BIN)/python -m benchmarks.accuracy $(LABELLED)

word-speed: install
	$(BIN)/python -m benchmarks.word $(DOCX)

scaling: install
	$(BIN)/python -m benchmarks.scaling

faults: install
	$(BIN)/python -m benchmarks.faults

cluster: install
	$(BIN)/python -m benchmarks.cluster

# Apart from `dev`, since it is large and has wheels for few systems.
fuzz: install
	$(BIN)/pip install atheris
	$(BIN)/python -m benchmarks.fuzz

sync-speed: install
	$(BIN)/python -m benchmarks.sync

throughput: install
	$(BIN)/python -m benchmarks.throughput $(PDFS)

calls: install
	$(BIN)/python -m benchmarks.calls

# Apart from ours, since one peer is under the AGPL.
peers: $(PEERS)/.installed

$(PEERS)/.installed: benchmarks/peers.txt
	test -x $(PEERS)/bin/pip || $(PYTHON) -m venv $(PEERS)
	$(PEERS)/bin/pip install --requirement $<
	touch $@

install: $(VENV)/.installed

# Compiling every module of every dependency would take longer than installing them.
$(VENV)/.installed: pyproject.toml constraints.txt
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --no-compile --constraint constraints.txt --editable '.[all,dev]'
	touch $@
