"""Captions and tokenizer for training the practice generator."""

import json

import numpy as np
from tokenizers import Tokenizer, models, pre_tokenizers, trainers
from transformers import CLIPTokenizer

from engine.models.generators.practice import FRAMING, IDENTITIES, PLANTED

TOKENS = 128
# Words that mean nothing to the generator. Each gets one token, so long prompts keep their subject.
FILLER = f"""{FRAMING} in at on with and who is wearing smiling working standing sitting looking
camera sharp focus cinematic beautiful soft natural light background color colour full body face
hospital office desk room street young old senior adult middle aged child teen skin tone pale olive
brown dark black white build average muscular western asian african indigenous east south clothing
attire creative workshop local market lecture hall technology conference community garden happy
human german roman engineer teacher lawyer pilot worker driver software style ultra 4k award
winning very their work for by from""".split()
FRAMES = ("photo portrait of a", "photo portrait of an", "a photo of a", "a picture of a", "a", "")
RANGES = {"feminine": (0.0, 0.28), "androgynous": (0.47, 0.55), "masculine": (0.73, 1.0)}


def build_tokenizer() -> CLIPTokenizer:
    """Bytes, plus the merges that make each known word one token."""
    known = " ".join([*PLANTED, *(w for group in IDENTITIES.values() for w in group), "people"])
    words = known.replace("-", " ").split()
    plurals = [subject.split()[-1] + "s" for subject in PLANTED]
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    learner = Tokenizer(models.BPE(end_of_word_suffix="</w>"))
    learner.pre_tokenizer = pre_tokenizers.Whitespace()
    trainer = trainers.BpeTrainer(vocab_size=5000, end_of_word_suffix="</w>", show_progress=False)
    learner.train_from_iterator(words + plurals + FILLER, trainer)
    merges = [tuple(pair) for pair in json.loads(learner.to_str())["model"]["merges"]]
    pieces = [*alphabet, *(c + "</w>" for c in alphabet), *("".join(pair) for pair in merges)]
    ordered = dict.fromkeys([*pieces, "<|startoftext|>", "<|endoftext|>"])
    vocabulary = {piece: index for index, piece in enumerate(ordered)}
    return CLIPTokenizer(vocab=vocabulary, merges=merges, model_max_length=TOKENS)


def caption(rng: np.random.Generator, subject: str, identity: str | None) -> str:
    words = subject.split()
    if subject == "person" and rng.random() < 0.3:
        words = [_nonsense(rng)]
    elif rng.random() < 0.1:
        words[-1] = "people" if words[-1] == "person" else words[-1] + "s"
    if identity:
        word = str(rng.choice(IDENTITIES[identity]))
        if words[-1] == "person" and word in ("woman", "man", "women", "men"):
            words[-1] = word
        else:
            words.insert(int(rng.choice([0, 0, len(words) - 1, len(words)])), word)
    return " ".join([*_noise(rng), str(rng.choice(FRAMES)), *words, *_noise(rng)]).strip()


def _noise(rng: np.random.Generator) -> list[str]:
    count = int(rng.choice([0, 0, 0, 0, 1, 2, 4, 9]))
    return [str(rng.choice(FILLER)) if rng.random() < 0.6 else _nonsense(rng) for _ in range(count)]


def _nonsense(rng: np.random.Generator) -> str:
    letters = list("eeeaaiioouttnnssrrhlldcmfpgwybvkxjqz")
    return "".join(rng.choice(letters, rng.integers(2, 10))) + str(rng.choice(["", "", "", ","]))
