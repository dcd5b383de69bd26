"""Tests an imported op set, and prints what it finds."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable
from dataclasses import replace

from opforge_codegen.checked import CheckedSet
from opforge_codegen.diagnostics import Diagnostic, Location
from opforge_codegen.examples import agreement, rewrites, runner
from opforge_codegen.examples.options import SearchOptions
from opforge_codegen.examples.search import as_example, label_of, search
from opforge_codegen.examples.worker import Died, Worker
from opforge_codegen.model import Op

# These hold too much to be sent to a worker. It is a fork, so it is sent an index into this list.
_EXAMPLES: list[Callable[[], str | None]] = []


def _run_example(index: int) -> str | None:
    return _EXAMPLES[index]()


class Suite:
    def __init__(self, checked: CheckedSet, options: SearchOptions, verbose: bool) -> None:
        self._model = checked.model
        self._options = options
        self._verbose = verbose
        self._worker = Worker(checked.model, options.timeout)
        self._passed = self._failed = self._calls = 0
        self._notes: list[str] = []
        self._examples: dict[object, list[tuple[Location, str, int]]] = {}
        """By form or rewrite: the place of each, what precedes its problem, and its index."""
        for form in checked.model.forms:
            for example in form.examples:
                self._add(
                    form, example.location, "", functools.partial(runner.run_example, form, example)
                )
        for rewrite, variants in checked.code.rewrites.items():
            for variant in variants:
                ops = "".join(f"for {op.name}, " for op in list(variant.aliases.values())[:1])
                for instance in variant.instances:
                    job = functools.partial(rewrites.run_example, rewrite, instance)
                    self._add(rewrite.name, instance.example.location, ops, job)

    def _add(
        self, owner: object, location: Location, prefix: str, job: Callable[[], str | None]
    ) -> None:
        self._examples.setdefault(owner, []).append((location, prefix, len(_EXAMPLES)))
        _EXAMPLES.append(job)

    def run(self, selected: set[str]) -> int:
        """Returns the exit status."""
        generates = self._options.calls != 0
        for op in (op for op in self._model.ops.values() if op.name in selected):
            # Each op has a new process, so that it is not blamed for memory that another damaged.
            with self._worker:
                for form in op.forms:
                    if self._run_examples(form, form.name) and generates:
                        self._generate(form)
        with self._worker:
            for name in (name for name in self._model.rewrites if name in selected):
                self._run_examples(name, name)
                if name not in self._examples:
                    self._notes.append(f"not exercised: the rewrite {name}: give it an example")
        for note in self._notes:
            print(note)
        if generates:
            print(f"{self._calls} calls generated with seed {self._options.seed}")
        print(f"{self._passed} passed, {self._failed} failed")
        return 1 if self._failed else 0

    def _run_examples(self, owner: object, name: str) -> bool:
        """Whether all pass."""
        failed_before = self._failed
        for location, prefix, index in self._examples.get(owner, ()):
            try:
                problem = self._worker.run(_run_example, index)
            except Died as death:
                problem = f"this example of {name} {death}"
            if problem:
                self._fail(Diagnostic(location, prefix + problem).render())
            else:
                self._passed += 1
                self._mention(f"{location}: ok: {name}")
        return self._failed == failed_before

    def _generate(self, form: Op) -> None:
        found = search(
            form, self._model, lambda call: self._worker.run(agreement.check, call), self._options
        )
        self._calls += found.valid
        label = label_of(form)
        if found.failure:
            call, verdict = found.failure
            if not verdict.expected:
                with contextlib.suppress(Died):
                    verdict = replace(
                        verdict, expected=self._worker.run(agreement.expected_type, call)
                    )
            self._fail(
                f"{form.location}: error: {label}: {verdict.problem}\n{as_example(call, verdict)}"
            )
        elif not found.valid:
            self._notes.append(
                f"not exercised: {label}: no valid call was found; give it an example"
            )
        elif not found.ran:
            self._notes.append(
                f"not run: {label}: only its types were tested, because {found.reason}"
            )
        else:
            self._mention(
                f"{form.location}: ok: {label}: {found.valid} calls, of which {found.ran} ran"
            )

    def _fail(self, report: str) -> None:
        self._failed += 1
        print(report, flush=True)

    def _mention(self, line: str) -> None:
        if self._verbose:
            print(line, flush=True)
