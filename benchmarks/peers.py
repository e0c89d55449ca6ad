"""Other trainers, as whole processes: python -m benchmarks.peers PEER TOKENS VECTORS SETTINGS."""

import json
import sys
from pathlib import Path
from typing import Any


def gensim(tokens: str, vectors: str, settings: dict[str, Any]) -> None:
    gensim_model(tokens, settings).wv.save_word2vec_format(vectors, binary=True)


def gensim_model(tokens: str, settings: dict[str, Any]) -> Any:
    from gensim.models import Word2Vec

    hierarchical = settings["loss"] == "hierarchical"
    return Word2Vec(
        corpus_file=tokens,
        sg=settings["model"] == "skipgram",
        hs=hierarchical,
        negative=0 if hierarchical else settings["negative"],
        vector_size=settings["dim"],
        alpha=settings["lr"],
        seed=settings.get("seed", 1),
        **{name: settings[name] for name in ("window", "sample", "min_count", "epochs", "workers")},
    )


def fasttext(tokens: str, vectors: str, settings: dict[str, Any]) -> None:
    from fasttext import train_unsupervised

    model = train_unsupervised(
        tokens,
        model=settings["model"],
        loss="hs" if settings["loss"] == "hierarchical" else "ns",
        dim=settings["dim"],
        ws=settings["window"],
        neg=settings["negative"],
        t=settings["sample"],
        minCount=settings["min_count"],
        epoch=settings["epochs"],
        lr=settings["lr"],
        thread=settings["workers"],
        maxn=0,  # No subwords: the same model as word2vec's.
    )
    with Path(vectors).open("wb") as stream:
        stream.write(f"{len(model.words)} {settings['dim']}\n".encode())
        for word, row in zip(model.words, model.get_input_matrix(), strict=True):
            stream.write(word.encode() + b" " + row.tobytes() + b"\n")


if __name__ == "__main__":
    peer, tokens, vectors, settings = sys.argv[1:]
    {"gensim": gensim, "fasttext": fasttext}[peer](tokens, vectors, json.loads(settings))
