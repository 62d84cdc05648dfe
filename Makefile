PYTHON ?= python3
BIN := .venv/bin
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
APT := $(SUDO) apt-get update -qq && $(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends

.PHONY: run test lint browser benchmark real-sites

run: .venv/installed browser
	$(BIN)/python crawler.py --config config.toml

test: .venv/installed-dev browser
	$(BIN)/python -m pytest -q

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

benchmark: .venv/installed browser
	$(BIN)/python -m benchmarks $(ONLY)

real-sites: .venv/installed-dev browser
	$(BIN)/python -m pytest -q -s tests/real_sites

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "sitechart needs Python 3.11 or newer; try make PYTHON=python3.11")'
	@$(PYTHON) -c 'import ensurepip' 2>/dev/null || { $(APT) python3-venv; }
	$(PYTHON) -m venv .venv

.venv/installed: requirements.txt | $(BIN)/pip
	$(BIN)/pip install -q --disable-pip-version-check -r requirements.txt
	touch $@

.venv/installed-dev: requirements-dev.txt .venv/installed
	$(BIN)/pip install -q --disable-pip-version-check -r requirements-dev.txt
	touch $@

# Debian's packages, or Ubuntu's snap; elsewhere Selenium Manager fetches Chrome if none is installed.
browser: .venv/installed
	@command -v chromedriver >/dev/null || test -x /snap/bin/chromium.chromedriver \
	|| { grep -qs '^ID=debian' /etc/os-release && $(APT) chromium-headless-shell chromium-driver; } \
	|| { grep -qs '^ID=ubuntu' /etc/os-release && command -v snap >/dev/null && $(SUDO) snap install chromium; } \
	|| $(BIN)/python -c 'from sitechart.browser.programs import find_programs; print("Using", *find_programs())'
