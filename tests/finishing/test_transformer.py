import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.training.corpora import topic_purity, write_topics
from w2v_cli import W2VError, load
from w2v_cli.finishing.teachers import open_teacher

sentence_transformers = pytest.importorskip("sentence_transformers")

WORDS = ["学院", "学", "t1w2", "new_york", "学院学院"]


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda _: tmp_path / "cache")


@pytest.fixture
def bert():
    """A folder with a tiny BERT of random weights."""
    import torch
    import transformers

    pieces = "[PAD] [UNK] [CLS] [SEP] [MASK] 学 院 new york t ##w".split()  # noqa: SIM905
    pieces += [f"##{digit}" for digit in range(10)]
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    config = transformers.BertConfig(vocab_size=len(pieces), num_hidden_layers=1, **sizes)
    transformers.BertModel(config).save_pretrained("bert")
    vocabulary = {piece: number for number, piece in enumerate(pieces)}
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained("bert")
    return "bert"


def test_words_get_the_vectors_that_sentence_transformers_gives(bert):
    reference = sentence_transformers.SentenceTransformer(bert)
    expected = reference.encode([w.replace("_", " ") for w in WORDS], normalize_embeddings=True)
    reference.save("as-sentence-model")
    for folder in (bert, "as-sentence-model"):
        vectors = open_teacher(folder).vectors([*WORDS, "香蕉"], 1)
        assert vectors[:-1] == pytest.approx(expected, abs=1e-3)
        assert not vectors[-1].any()


def test_each_word_is_read_once_unless_the_cache_is_damaged(bert, monkeypatch):
    from w2v_cli.finishing.transformer import WordEncoder

    read, encode = [], WordEncoder.encode
    monkeypatch.setattr(
        WordEncoder,
        "encode",
        lambda self, words, *rest: read.append(words) or encode(self, words, *rest),
    )
    first = open_teacher(bert).vectors(WORDS[:3], 1)
    (file,) = Path("cache").rglob("*.safetensors")
    assert np.array_equal(open_teacher(bert).vectors(WORDS[::-1], 1)[:1:-1], first)
    file.write_bytes(file.read_bytes()[:-1] + b"x")
    assert np.array_equal(open_teacher(bert).vectors(WORDS[:3], 1), first)
    assert read == [WORDS[:3], WORDS[:2:-1], WORDS[:3]]


def test_a_taught_model_is_queried_without_torch(w2v, bert):
    options = "--epochs", 5, "--sample", 0, "--teacher", Path(bert).resolve()
    assert w2v("train", write_topics(), *options).code == 0
    model = load("w2v-data/model.w2v")
    assert model.dim == 200 and topic_purity(model) > 0.9
    assert Path.cwd().name.encode() not in model.path.read_bytes()
    query = [sys.executable, "-X", "importtime", "-m", "w2v_cli", "similar", "t1w1"]
    done = subprocess.run([*query, "--in", "t1w1 t1w2"], capture_output=True, text=True, check=True)
    assert not {"torch", "numba"} & set(done.stderr.split())


def test_pickled_weights_are_refused(bert):
    Path(bert, "model.safetensors").rename(Path(bert, "pytorch_model.bin"))
    with pytest.raises(W2VError, match="safetensors"):
        open_teacher(bert)


@pytest.mark.parametrize("named_in", ["modules.json", "config.json"])
def test_a_models_own_code_is_never_run(bert, named_in):
    Path(bert, "own.py").write_text("open('ran', 'w').close()\n")
    classes = {"AutoConfig": "own.Config", "AutoModel": "own.Model"}
    settings = {
        "modules.json": [{"idx": 0, "name": "0", "path": "", "type": "own.Module"}],
        "config.json": {"model_type": "own", "auto_map": classes},
    }
    Path(bert, named_in).write_text(json.dumps(settings[named_in]))
    with pytest.raises(W2VError, match="code of its own"):
        open_teacher(bert).vectors(WORDS, 1)
    assert not Path("ran").exists()
