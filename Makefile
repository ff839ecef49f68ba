PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PDFS ?= fixtures
PEERS ?= .cache/peers
TESSERACT := tesseract-ocr tesseract-ocr-eng tesseract-ocr-chi-sim tesseract-ocr-chi-tra fontconfig fonts-wqy-zenhei
LIBREOFFICE := libreoffice-writer libreoffice-calc libreoffice-impress procps
DOCX ?= fixtures
DEMO_STORE := .cache/demo.db
ASK := $(BIN)/chunkwright search -k 1 --store $(DEMO_STORE)

.PHONY: demo test install lint tesseract libreoffice chromium peers speed word-speed scaling faults sync-speed throughput

demo: install
	$(BIN)/chunkwright ingest fixtures --store $(DEMO_STORE)
	$(ASK) "医疗费是多少"
	$(ASK) "Why did the spillway cost more than planned?"
	$(ASK) "When must an invoice be paid?"
	$(ASK) "图书逾期怎么收费"

test: lint tesseract libreoffice chromium
	$(BIN)/pytest --numprocesses 2 --dist loadgroup

# Installs only as root with apt, and otherwise says what the OCR tests need.
tesseract:
	@if [ "$$(tesseract --list-langs 2>/dev/null | grep -cxE 'eng|chi_sim|chi_tra')" = 3 ] && fc-list :lang=zh-tw | grep -q .; then :; \
	elif [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null; then \
		apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends $(TESSERACT); \
	else echo "The OCR tests need Tesseract and a Chinese font. On Debian: sudo apt-get install $(TESSERACT)" >&2; fi

libreoffice:
	@if command -v soffice >/dev/null && { ! command -v dpkg >/dev/null || dpkg -s $(LIBREOFFICE) >/dev/null 2>&1; }; then :; \
	elif [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null; then \
		apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends $(LIBREOFFICE); \
	else echo "The tests of .doc and its like need LibreOffice. On Debian: sudo apt-get install $(LIBREOFFICE)" >&2; fi

chromium:
	@if command -v chromium >/dev/null; then :; \
	elif [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null; then \
		apt-get update && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends chromium; \
	else echo "The tests of the web page need Chromium. On Debian: sudo apt-get install chromium" >&2; fi

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

speed: install peers
	$(BIN)/python -m benchmarks.speed --environment $(PEERS) $(PDFS)

word-speed: install
	$(BIN)/python -m benchmarks.word $(DOCX)

scaling: install
	$(BIN)/python -m benchmarks.scaling

faults: install
	$(BIN)/python -m benchmarks.faults

sync-speed: install
	$(BIN)/python -m benchmarks.sync

throughput: install
	$(BIN)/python -m benchmarks.throughput $(PDFS)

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
