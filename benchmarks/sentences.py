"""Large tables of real sentence embeddings, which have a spectrum that generated ones lack.

The model is all-MiniLM-L6-v2. Its results are kept in the user's cache folder.
"""

import os
import random
import re
import sysconfig
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from platformdirs import user_cache_path

MODEL = "Xenova/all-MiniLM-L6-v2"


def embedded(name, texts):
    """Return the unit vectors of what ``texts()`` gives."""
    path = user_cache_path("dctree-benchmarks", ensure_exists=True) / f"{name}.npy"
    if not path.exists():
        np.save(path, _embed(texts()))
    return np.load(path)


def _embed(texts):
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Padding, Tokenizer, Truncation

    network = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"))
    settings = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    settings.padding, settings.truncation = Padding(), Truncation(max_length=256)
    tokenizer, sums = settings.compile(), np.empty((len(texts), 384), np.float32)
    for batch in np.array_split(np.argsort(list(map(len, texts))), len(texts) // 32 + 1):
        tokens = tokenizer.encode_batch([texts[at] for at in batch])
        ids, mask = (
            np.array([getattr(it, of) for it in tokens]) for of in ("ids", "attention_mask")
        )
        inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
        sums[batch] = (network.run(None, inputs)[0] * mask[..., None]).sum(axis=1)
    return _unit(sums)


def _unit(X):
    return X / np.linalg.norm(X, axis=1, keepdims=True)


@cache
def _banking():
    table = pd.read_csv(Path(os.environ["DCTREE_DATA"], "banking77.csv"))
    return embedded("banking77", table["text"].tolist), pd.factorize(table["category"])[0]


def blended(n, blend=1.0, noise=0.3, seed=7):
    """Banking questions, each moved towards one of its 20 nearest and by noise like them."""
    r, (E, topic) = np.random.default_rng(seed), _banking()
    nearest, own = np.argsort(-E @ E.T)[:, 1:21], r.integers(0, len(E), n)
    root = np.linalg.cholesky(np.cov(E.T) + 1e-9 * np.eye(384)).T.astype(np.float32)
    X = np.empty((n, 384), np.float32)
    for start in range(0, n, 10_000):
        some = own[start : start + 10_000]
        step = E[nearest[some, r.integers(0, 20, len(some))]] - E[some]
        step *= blend * r.random((len(some), 1), np.float32)
        step += noise * r.standard_normal(step.shape, np.float32) @ root
        X[start : start + 10_000] = _unit(E[some] + step)
    return X, topic[own]


def manuals(n):
    """Distinct short sentences from the installed packages: many topics, which all overlap."""

    def texts():
        found = set()
        for file in Path(sysconfig.get_path("purelib")).rglob("*.py"):
            text = re.sub(r"\s*\n\s*(# )?", " ", file.read_text(errors="ignore"))
            found.update(re.findall(r"[A-Z][a-z]+(?: [A-Za-z,'-]+){3,11}\.", text))
        return random.Random(0).sample(sorted(found), 100_000)

    return embedded("manuals", texts)[:n], None


def kinds(n):
    yield "blended", blended(n)
    yield "near copies", blended(n, blend=0.0, noise=0.15)
    yield "manuals", manuals(n)
