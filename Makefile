BIN := .venv/bin
INSTALLED := .venv/installed
# Under pyenv, only the selected Python is on the path.
PYENV_PATH := $(shell for bin in "$$(pyenv root 2>/dev/null)"/versions/3.1[23]*/bin; do printf ':%s' "$$bin"; done)
UV := .venv/uv/bin/uv

.PHONY: setup demo test lint pins dag config-docs

setup: $(INSTALLED)

demo: $(INSTALLED)
	$(BIN)/voicemill demo

test: $(INSTALLED)
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Any python3 can fetch uv. uv then finds Python 3.12 or 3.13, or downloads it.
$(UV):
	python3 -m venv .venv/uv
	.venv/uv/bin/pip install --quiet uv

$(INSTALLED): envs/workstation.txt pyproject.toml | $(UV)
	test -x $(BIN)/python || PATH="$$PATH$(PYENV_PATH)" $(UV) venv --allow-existing --python '>=3.12,<3.14' .venv
	$(UV) pip install --python $(BIN)/python --compile-bytecode --requirements envs/workstation.txt --editable .
	touch $@

# Resemblyzer asks for the `typing` backport, which does nothing here and whose newest release pip refuses.
pins: | $(UV)
	$(UV) pip compile pyproject.toml --extra dev --universal --python-version 3.12 --no-header --no-annotate \
		--no-emit-package typing --quiet --output-file envs/workstation.txt
	for group in dag speak; do \
		$(UV) pip compile --group $$group --constraints envs/workstation.txt --universal --python-version 3.12 \
			--no-header --no-annotate --quiet --output-file envs/$$group.txt || exit; \
	done
	$(UV) pip compile envs/gpu-host.in --constraints envs/workstation.txt --python-version 3.12 \
		--python-platform x86_64-manylinux_2_34 --no-header --no-annotate --quiet --output-file envs/gpu-host.txt

config-docs: $(INSTALLED)
	$(BIN)/python docs/write_config.py

# Needs Graphviz.
dag: $(INSTALLED)
	project=$$(mktemp -d) && mkdir -p $$project/recordings/a && \
		touch $$project/recordings/a/a.wav $$project/recordings/episode.wav && \
		$(BIN)/snakemake --directory $$project --rulegraph > $$project/dag.dot && \
		grep -v -e '-> 0$$' -e '^[[:space:]]*0\[' $$project/dag.dot | tred | dot -Tsvg > docs/dag.svg
