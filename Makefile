# dbt 1.11 cannot be imported on Python 3.14, so the first supported one is taken.
SUPPORTED := import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 14))
PYTHON ?= $(shell for x in python3 python3.13 python3.12 python3.11; do \
	$$x -c '$(SUPPORTED)' 2> /dev/null && echo $$x && break; done)
BIN := .venv/bin
NODE_BIN := .venv/node/node_modules/.bin
COMPILED := duckdb,llvmlite,numba,numpy,pyarrow,pyogrio,pyproj,rasterio,scipy,shapely,torch
INSTALL := $(BIN)/python -m pip install --quiet --prefer-binary --only-binary $(COMPILED)
NEWEST_TESTS := tests/inputs/test_census_tables.py tests/inputs/test_layer_files.py tests/core/test_tutorial.py

.PHONY: install bytecode demo test quick lint newest accuracy bench live

install: .venv/installed

# Older Macs lack wheels of the pinned versions, and Intel Macs lack any of a recent PyTorch.
.venv/installed: pyproject.toml constraints.txt
	$(if $(PYTHON),,$(error Ecumene needs Python 3.11, 3.12 or 3.13. Install one, or name it with PYTHON=))
	$(PYTHON) -m venv .venv
	$(INSTALL) --constraint constraints.txt --editable ".[imagery,dask,dev]" \
		|| $(INSTALL) --editable ".[imagery,dask,dev]" \
		|| $(INSTALL) --editable ".[dask,dev]"
	touch $@

demo: install
	$(BIN)/ecumene demo

# Tests and benchmarks start Python often, and it may be forbidden to keep its own bytecode.
bytecode: install
	$(BIN)/python -m compileall -q python

# Reordered by their number of tests, the longest groups would come last, and leave a core idle.
test: bytecode
	$(BIN)/pytest --numprocesses 2 --dist loadgroup --no-loadscope-reorder

quick: install
	$(BIN)/pytest --numprocesses 2 -m "not database and not real_data and not slow"

# As plain pip installs it today, without the constraints: the readers, and one study from files to report.
newest:
	$(PYTHON) -m venv .venv/newest
	.venv/newest/bin/python -m pip install --quiet --upgrade --upgrade-strategy eager --editable . pytest pytest-xdist hypothesis
	.venv/newest/bin/pytest --numprocesses 2 --dist loadgroup -m "not slow and not real_data" $(NEWEST_TESTS)

# Only the lint needs Node. The viewer's scripts run as they are written, without a build.
$(NODE_BIN)/tsc: Makefile
	npm install --silent --no-package-lock --prefix .venv/node @biomejs/biome@2 typescript@5 @types/leaflet@1.9
	touch $@

lint: install $(NODE_BIN)/tsc
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy
	$(BIN)/sqlfluff lint --processes 0 models tests/dbt
	$(NODE_BIN)/biome ci
	$(NODE_BIN)/tsc

# One part alone: make accuracy ONLY=population
accuracy: install
	$(BIN)/python -m accuracy $(ONLY)

# One part alone: make bench ONLY=zonal
bench: bytecode
	$(BIN)/python -m benchmarks $(ONLY)

# Checks that the publishers still serve what `ecumene fetch` expects. It needs the internet.
live: install
	$(BIN)/python -m ecumene.fetch.live
