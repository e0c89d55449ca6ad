PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
TEST_EXTRAS ?= dev,gensim,jieba,ko,plot,ray
DEMO = --dir w2v-data/demo

.PHONY: demo guide test lint bench

demo: $(VENV)/with-demo
	$(BIN)/python examples/demo_corpus.py w2v-data/demo/text.txt
	$(BIN)/w2v run examples/zhwiki-sample.xml w2v-data/demo/text.txt $(DEMO)
	$(BIN)/w2v similar 学院 $(DEMO)
	$(BIN)/w2v analogy 巴黎 法国 英国 --topn 5 $(DEMO)
	@echo
	@echo "Next, from this folder, try:"
	@echo "  $(BIN)/w2v similar 酒店 $(DEMO)"
	@echo "  $(BIN)/w2v plot 学院 银行 足球 --neighbours 6 -o w2v-data/demo/map.html $(DEMO)"
	@echo "  $(BIN)/w2v explore --open $(DEMO)"

# Runs the commands of docs/guide.md, as they stand there.
guide: $(VENV)/with-demo
	$(BIN)/python examples/demo_corpus.py w2v-data/guide/reviews.csv
	sed -n '/^```sh$$/,/^```$$/{/^```/!p;}' docs/guide.md > w2v-data/guide/guide.sh
	cd w2v-data/guide && PATH="$(abspath $(BIN)):$$PATH" sh -ev guide.sh

test: $(VENV)/with-$(TEST_EXTRAS)
	$(BIN)/python -m pytest

lint: $(VENV)/with-$(TEST_EXTRAS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(VENV)/with-gensim
	$(if $(CORPUS),,$(error Name a token file: make bench CORPUS=tokens.txt))
	$(BIN)/python -m benchmarks.train "$(CORPUS)" $(OPTIONS)

$(VENV)/pyvenv.cfg:
	$(PYTHON) -m venv $(VENV)

.PRECIOUS: $(VENV)/with-%
$(VENV)/with-%: pyproject.toml $(VENV)/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable ".[$*]"
	touch $@
