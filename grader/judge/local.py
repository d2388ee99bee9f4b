"""Trusted code behind the same interface as a student's, but in the judge's own process."""

from collections.abc import Callable

from grader.course import Rules
from grader.judge.halts import Halt
from grader.judge.session import Session
from grader.sandbox.delegation import Tripwire
from grader.sandbox.host import Host
from grader.sandbox.messages import Ask, Reply, Serve


class LocalSession(Session):
    """For the reference, known mistakes, and a student's own live notebook. Nothing is limited."""

    def __init__(
        self,
        module: object,
        rules: Rules,
        is_own: Callable[[str], bool] = lambda file: False,
        tripwire: Tripwire | None = None,
    ) -> None:
        super().__init__(rules)
        self._host = Host(self.link.answer, module, is_own, tripwire)
        self._host.fatal = (Halt, KeyboardInterrupt)

    def _exchange(self, request: Ask | Serve) -> Reply:
        return (
            self._host.serve(request) if isinstance(request, Serve) else self._host.answer(request)
        )

    def close(self) -> None:
        self._host.serve(Serve({}))
