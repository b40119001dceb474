"""This process's place among those that `accelerate launch` started, by torchrun or by MPI."""

import os
from dataclasses import dataclass

VARIABLES = (
    ("RANK", "WORLD_SIZE"),
    ("PMI_RANK", "PMI_SIZE"),
    ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
)


@dataclass(frozen=True)
class ProcessRank:
    rank: int = 0
    size: int = 1

    @property
    def is_first(self) -> bool:
        return self.rank == 0


def process_rank() -> ProcessRank:
    for rank, size in VARIABLES:
        if rank in os.environ and size in os.environ:
            return ProcessRank(int(os.environ[rank]), int(os.environ[size]))
    return ProcessRank()
