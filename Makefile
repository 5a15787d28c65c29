PYTHON ?= python3
BIN := .venv/bin
# PyTorch and JAX live in their own environment: POT imports them whenever it can.
ALL := .venv-all/bin
CUDA ?= cuda12
QUICK := outputs/gw.parquet outputs/vi.parquet

.PHONY: install bench readme lint test test-all test-gpu baselines regress speed $(QUICK)

install: .venv/installed

.venv/installed: EXTRAS = test
.venv-all/installed: EXTRAS = test-all
.venv-gpu/installed: EXTRAS = test,$(CUDA)
%/installed: pyproject.toml ci/constraints.txt
	$(PYTHON) -m venv $*
	$*/bin/pip install -q -c ci/constraints.txt -e ".[$(EXTRAS)]"
	touch $@

# A run would keep the earlier file under another name.
$(QUICK): outputs/%.parquet: install
	mkdir -p outputs && rm -f $@
	$(BIN)/benchopt run benchmark_$* --config benchmark_$*/presets/quick.yml --output $@ > outputs/$*.log

bench: $(QUICK)
	$(BIN)/vigw report $(QUICK) --html outputs/report.html

readme: $(QUICK)
	$(BIN)/python ci/readme.py $(QUICK)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

test: lint
	$(BIN)/pytest -n 2 --dist loadfile
	$(BIN)/python ci/regress.py gate

test-all: test .venv-all/installed
	$(ALL)/pytest -n 2 -m "heavy and not gpu"

test-gpu: .venv-gpu/installed
	.venv-gpu/bin/pytest tests/gpu -m gpu
	.venv-gpu/bin/python -m ci.speed.gpu

baselines: install
	$(BIN)/python ci/regress.py update

regress: install
	$(BIN)/python ci/regress.py against "$(BASE)"

speed: .venv-all/installed
	$(ALL)/python -m ci.speed cpu
