"""Words through a sentence-transformers or BERT model. The only module that imports torch."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from transformers import PreTrainedTokenizerBase
from transformers.utils.logging import disable_progress_bar

from w2v_cli.base.arrays import Array, slices
from w2v_cli.base.errors import W2VError

_WORDS_PER_BATCH = 256
# A word is a few tokens long, and the fused attention is made for thousands.
_LOADING = {"use_safetensors": True, "dtype": torch.float32, "attn_implementation": "eager"}


class WordEncoder:
    def __init__(self, folder: Path, name: str, threads: int) -> None:
        torch.set_num_threads(threads)
        disable_progress_bar()
        try:
            self._model = SentenceTransformer(
                str(folder),
                local_files_only=True,
                trust_remote_code=False,
                model_kwargs=dict(_LOADING),
            )
        except Exception as error:  # Each kind of model fails in its own way.
            raise W2VError(
                f"{name} is not a sentence-transformers or BERT model that runs without code of "
                f"its own, which w2v never runs: {str(error).strip().splitlines()[0]}"
            ) from error
        has_avx512 = torch.backends.cpu.get_cpu_capability() == "AVX512"
        if self._model.device.type == "cpu" and has_avx512 and torch.backends.mkldnn.is_available():
            _multiply_with_onednn(self._model)

    def encode(self, words: list[str], advance: Callable[[int], Any]) -> Array:
        """Each word's unit vector, read alone. A word that cannot be spelled gets zeros."""
        texts = [word.replace("_", " ") for word in words]
        lengths, spelled = self._pieces(texts)
        order = np.argsort(lengths, kind="stable")  # So that batches need no padding.
        batches = []
        for span in slices(len(order), _WORDS_PER_BATCH):
            batch = [texts[row] for row in order[span]]
            batches.append(
                self._model.encode(
                    batch, batch_size=len(batch), normalize_embeddings=True, show_progress_bar=False
                )
            )
            advance(len(batch))
        vectors: Array = np.concatenate(batches)[np.argsort(order)].astype(np.float16)
        vectors[~spelled] = 0
        return vectors

    def _pieces(self, texts: list[str]) -> tuple[list[int], Array]:
        """How many tokens each text takes, and whether the model knows them all."""
        tokenizer = self._model.tokenizer
        if not isinstance(tokenizer, PreTrainedTokenizerBase):
            return list(map(len, texts)), np.ones(len(texts), bool)
        pieces = tokenizer(texts, add_special_tokens=False)["input_ids"]
        unknown = tokenizer.unk_token_id
        return list(map(len, pieces)), np.array([unknown not in ids for ids in pieces])


def _multiply_with_onednn(model: torch.nn.Module) -> None:
    """Makes the linear layers use oneDNN.

    torch's usual MKL leaves AVX-512 unused on AMD's processors, and takes twice as long.
    """

    def product(weight: torch.Tensor, bias: torch.Tensor, rows: torch.Tensor) -> torch.Tensor:
        return torch.nn.functional.linear(rows.to_mkldnn(), weight, bias).to_dense()

    for layer in model.modules():
        if type(layer) is torch.nn.Linear and layer.bias is not None:
            weight, bias = layer.weight.detach().to_mkldnn(), layer.bias.detach().to_mkldnn()
            layer.forward = partial(product, weight, bias)  # type: ignore[method-assign]
