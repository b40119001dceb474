"""For type checkers: the jobs that return something else when given a certain option.

An overload in the usual place would repeat all of a job's options.
"""

# The last overload takes every call, and is meant only for those that the others leave.
# mypy: disable-error-code="overload-overlap"

from collections.abc import Callable
from typing import Any, Literal, ParamSpec, Protocol, TypeVar, cast, overload

from .result import DryRun, Result

P = ParamSpec("P")
R_co = TypeVar("R_co", covariant=True)


class JobWithDryRun(Protocol[P, R_co]):
    @overload
    def __call__(self, *arguments: Any, dry_run: Literal[True], **options: Any) -> DryRun: ...

    @overload
    def __call__(self, *arguments: P.args, **options: P.kwargs) -> R_co: ...


class JobWithSheet(Protocol[P]):
    @overload
    def __call__(self, *arguments: Any, sample: int, labels: None = None, **options: Any) -> str: ...

    @overload
    def __call__(
        self, *arguments: Any, disputed: Literal[True], labels: None = None, **options: Any
    ) -> str: ...

    @overload
    def __call__(self, *arguments: P.args, **options: P.kwargs) -> Result: ...


def with_dry_run(job: Callable[P, R_co]) -> JobWithDryRun[P, R_co]:
    return cast(JobWithDryRun[P, R_co], job)


def with_sheet(job: Callable[P, Result | str]) -> JobWithSheet[P]:
    return cast(JobWithSheet[P], job)
