"""Running a command: the result goes to standard output, and all else to standard error."""

import io
import json
import os
import sys
import warnings
from pathlib import Path
from typing import Any

from dimseg import api
from dimseg.errors import DimsegError, DimsegWarning, UsageError, counted
from dimseg.report.terminal import printable, show
from dimseg.runtime.tasks import on_cluster

_MOST_WARNINGS = 40
_INTERRUPTED = 130


def run(name: str, arguments: list[Any], options: dict[str, Any]) -> int:
    as_json, scheduler = options.pop("json", False), options.pop("scheduler", None)
    given = {key: value for key, value in options.items() if value is not None and value != []}
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        with _PlainWarnings(), on_cluster(scheduler):
            result = getattr(api, name)(*arguments, **given)
        _present(name, result, options.get("output"), as_json)
        sys.stdout.flush()
    except DimsegError as error:
        _say(f"error: {error}")
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        _say("Interrupted.")
        return _INTERRUPTED
    except BrokenPipeError:  # as when piped into head; Python's own advice
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    return 0 if getattr(result, "ok", True) else 1


def _say(text: str) -> None:
    print(printable(text), file=sys.stderr)


def _present(name: str, result: Any, output: Path | None, as_json: bool) -> None:
    results = result if isinstance(result, tuple) else (result,)
    if as_json:
        print(json.dumps([record for each in results for record in _records(each)], indent=1))
    elif name == "train":
        _say(f"Wrote {output}: a {repr(result).strip('<>')}.")
    elif isinstance(result, list):
        pass  # dialogues went to their file, and the function said where
    elif isinstance(result, Path):
        print(result)
    elif output is not None and hasattr(result, "shape"):
        _say(
            f"Wrote {counted(result.shape[0], 'row')} of "
            f"{counted(result.shape[1], 'column')} to {output}."
        )
    else:
        for index, each in enumerate(results):
            print(end="\n" * bool(index))
            show(each)
    if output is not None and name in ("compare", "evaluate", "rules"):
        _say(f"The report is {output / 'report.html'}.")


def _records(result: Any) -> list[dict[str, Any]]:
    return (
        result.records()
        if hasattr(type(result), "records")
        else json.loads(result.to_json(orient="records"))
    )


class _PlainWarnings(warnings.catch_warnings):
    """Shows dimseg's warnings once each, as one line, and counts those beyond a screenful."""

    def __enter__(self) -> None:
        super().__enter__()
        self.seen: set[str] = set()
        self.usual = warnings.showwarning
        warnings.simplefilter("always", DimsegWarning)
        warnings.showwarning = self._show

    def _show(self, message: Any, category: type[Warning], *place: Any, **more: Any) -> None:
        if category is not DimsegWarning:
            self.usual(message, category, *place, **more)
        elif str(message) not in self.seen:
            self.seen.add(str(message))
            if len(self.seen) <= _MOST_WARNINGS:
                _say(f"warning: {message}")

    def __exit__(self, *details: Any) -> None:
        super().__exit__(*details)
        if len(self.seen) > _MOST_WARNINGS:
            _say(
                f"warning: {len(self.seen) - _MOST_WARNINGS:,} more warnings; "
                "`dimseg check` lists those about files."
            )
