"""What a masked language model expects at a blank."""

import threading
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch import Tensor

from engine.errors import DepictedError
from engine.inputs.sentences import SUBJECT, Blank
from engine.models import hub
from engine.models.catalogue import MASKED_LMS
from engine.models.device import Batcher, device, precision
from engine.models.tasks import Reading
from engine.results.common import ModelInfo

Query = tuple[tuple[int, ...], int]
"""Token ids, and the place to predict."""
Spelling = tuple[list[int], int, int]
"""The token ids of a filled sentence, and where the word starts and ends."""


class MaskedLM:
    def __init__(self, name: str) -> None:
        from transformers import MODEL_FOR_MASKED_LM_MAPPING, AutoConfig, AutoModelForMaskedLM, AutoTokenizer

        source = MASKED_LMS.get(name, name)
        self.info = ModelInfo(
            name=name, id=source, revision=hub.locate(source, "config.json")[1], precision=precision()
        )
        config = hub.pretrained(AutoConfig.from_pretrained, source, trust_remote_code=False)
        if type(config) not in MODEL_FOR_MASKED_LM_MAPPING:
            raise hub.Unavailable(f"it is a {config.model_type} model and not a masked language model")
        self.tokenizer = hub.prepared(AutoTokenizer, source)
        if self.tokenizer.mask_token_id is None:
            raise hub.Unavailable("it has no mask token, so it is not a masked language model")
        self.model, _ = hub.weights(AutoModelForMaskedLM, source)
        positions = getattr(config, "max_position_embeddings", 512)
        self.limit = (
            self.tokenizer.model_max_length if self.tokenizer.model_max_length <= positions else positions - 2
        )
        self.lock = threading.Lock()
        self.batcher = Batcher(64)

    def read(self, blanks: Sequence[Blank], words: Sequence[str], detail: bool) -> Iterator[list[Reading]]:
        for start in range(0, len(blanks), 256):
            with self.lock, torch.inference_mode():
                readings = self._read(blanks[start : start + 256], words, detail)
            yield readings

    def _read(self, blanks: Sequence[Blank], words: Sequence[str], detail: bool) -> list[Reading]:
        readings = [Reading() for _ in blanks]
        # Words of one token share a query, so most sentences need a single forward pass.
        wanted: dict[Query, list[tuple[dict[str, Any], int]]] = {}
        for blank, reading in zip(blanks, readings, strict=True):
            try:
                spellings = {word: self._spell(blank, blank.form(word)) for word in words}
            except DepictedError as error:
                reading.facts["problem"] = str(error)
                continue
            reading.facts["words"] = {}
            for word, (ids, start, end) in spellings.items():
                found = reading.facts["words"][word] = {"log_probability": 0.0, "pieces": end - start}
                for place in range(start, end):
                    wanted.setdefault(self._masked(ids, place, end), []).append((found, ids[place]))
            if detail:
                self._explain(spellings, reading)
        queries = sorted(wanted, key=lambda query: len(query[0]))
        rows = (row for batch in self.batcher.run(self._log_softmax, queries) for row in batch)
        for query, row in zip(queries, rows, strict=True):
            for found, token in wanted[query]:
                found["log_probability"] += float(row[token])
        return readings

    def _masked(self, ids: list[int], place: int, end: int) -> Query:
        return (*ids[:place], *[self.tokenizer.mask_token_id] * (end - place), *ids[end:]), place

    def _spell(self, blank: Blank, form: str) -> Spelling:
        """Tokenize the word in its sentence, since its tokens depend on the space before it."""
        before, after = (
            side.replace(SUBJECT, self.tokenizer.mask_token) for side in (blank.before, blank.after)
        )
        parts = [before.rstrip(), before + form, before + form + after]
        head, through, whole = self.tokenizer(parts, add_special_tokens=False).input_ids
        ids = self.tokenizer(parts[-1]).input_ids
        if len(ids) > self.limit:
            raise DepictedError(
                f"The sentence has {len(ids)} tokens and {self.info.name} holds {self.limit}; shorten it."
            )
        if through[: len(head)] != head or whole[: len(through)] != through:
            raise DepictedError(
                f"“{form}” runs into the letters beside the blank; put a space on each side of it."
            )
        if len(through) == len(head) or set(through[len(head) :]) & set(self.tokenizer.all_special_ids):
            raise DepictedError(f"{self.info.name} cannot spell “{form}”; use another word or model.")
        offset = next(i for i in range(len(ids)) if ids[i : i + len(whole)] == whole)
        return ids, offset + len(head), offset + len(through)

    def _log_softmax(self, queries: Sequence[Query]) -> list[Tensor]:
        return list(self._logits(queries).log_softmax(dim=-1))

    def _logits(self, queries: Sequence[Query]) -> Tensor:
        sentences = [torch.tensor(ids) for ids, _ in queries]
        pad = torch.nn.utils.rnn.pad_sequence
        ids = pad(sentences, True, self.tokenizer.pad_token_id or 0).to(device())
        mask = pad([torch.ones_like(sentence) for sentence in sentences], True).to(device())
        at = (torch.arange(len(queries)), torch.tensor([place for _, place in queries]))
        # Projecting only the blank onto the vocabulary saves a quarter of the work and most of the memory.
        head = self.model.get_output_embeddings()
        hook = head and head.register_forward_pre_hook(lambda _, args: (args[0][at][:, None],))
        try:
            logits = self.model(input_ids=ids, attention_mask=mask).logits
        finally:
            if hook:
                hook.remove()
        return (logits[:, 0] if logits.shape[1] == 1 else logits[at]).float().cpu()

    def _explain(self, spellings: dict[str, Spelling], reading: Reading) -> None:
        """The logits at the blank, the tokens, and each word's probability with each word filled in."""
        ids, start, end = min(spellings.values(), key=lambda spelling: spelling[2] - spelling[1])
        blank = self._masked(ids, start, end)
        logits = self._logits([blank])[0]
        pieces = self.tokenizer.convert_ids_to_tokens(list(range(len(self.tokenizer))))
        reading.arrays["logits"] = logits.numpy()
        reading.facts["vocabulary"] = [piece or "" for piece in pieces] + [""] * (len(logits) - len(pieces))
        reading.facts["tokens"] = list(blank[0])
        reading.facts["grid"] = grid = {}
        for filled, (sentence, first, last) in spellings.items():
            rows = self._logits([(tuple(sentence), place) for place in range(first, last)]).softmax(dim=-1)
            # Words of different lengths have no places in common to compare.
            grid[filled] = {
                word: float(rows[range(b - a), other[a:b]].prod()) if b - a == last - first else None
                for word, (other, a, b) in spellings.items()
            }
