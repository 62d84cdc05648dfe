PYTHON ?= python3
BIN := .venv/bin
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
APT := $(SUDO) apt-get update -qq && $(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends
# The tests mostly wait, so there are more of them at a time than cores.
PYTEST := $(BIN)/python -m pytest -q -n 4 --dist worksteal

.PHONY: run test test-quick lint browser proxy benchmark real-sites

run: .venv/installed browser
	$(BIN)/python crawler.py --config config.toml

test: .venv/installed-dev browser proxy
	$(PYTEST)

test-quick: .venv/installed-dev proxy
	$(PYTEST) -m "not chrome and not own_chrome"

# The order of imports is checked in a wheel, where the four files at the top are inside the package.
lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pip install -q --disable-pip-version-check --no-deps --no-build-isolation --upgrade --target .venv/wheel .
	cd .venv/wheel && ../bin/lint-imports --no-cache --config ../../pyproject.toml

benchmark: .venv/installed browser
	$(BIN)/python -m benchmarks $(ONLY)

real-sites: .venv/installed-dev browser
	$(BIN)/python -m pytest -q -s tests/real_sites

# An environment that an older Python made is replaced.
.venv/python-3.15:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15) and "sitechart needs Python 3.15; see docs/nightly.md, then run make PYTHON=python3.15")'
	$(PYTHON) -m venv --clear .venv
	touch $@

.venv/installed: requirements.txt | .venv/python-3.15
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

proxy:
	@command -v tinyproxy >/dev/null || { $(APT) tinyproxy-bin; }
