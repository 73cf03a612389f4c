"""One format for Plait's log and its libraries', with nothing in it that a person wrote."""

import logging
import sys
import traceback
from types import TracebackType
from typing import Any

import structlog
from structlog.typing import EventDict, Processor

from plait.config import Config
from plait_sync import tallies


def _error_of(event: EventDict) -> BaseException | None:
    info = event.pop("exc_info", None)
    if isinstance(info, tuple):
        info = info[1]
    # A caller may have formatted the error that it is handling for itself.
    return (
        info if isinstance(info, BaseException) else sys.exception() if info or "exception" in event else None
    )


def _named(error: BaseException) -> str:
    """An error's own words may quote a message, a file or a key. Its type and code cannot."""
    code = getattr(error, "sqlstate", None) or (isinstance(error, OSError) and error.errno)
    return f"{type(error).__module__}.{type(error).__qualname__}".removeprefix("builtins.") + (
        f" [{code}]" if code else ""
    )


def _without_words(error: BaseException, seen: set[int]) -> str:
    seen.add(id(error))
    earlier = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    inner = [earlier, *(error.exceptions if isinstance(error, BaseExceptionGroup) else ())]
    frames = "".join(traceback.format_tb(error.__traceback__))
    return "\n\n".join(
        [
            *(_without_words(each, seen) for each in inner if each and id(each) not in seen),
            f"Traceback (most recent call last):\n{frames}{_named(error)}",
        ]
    )


def configure(config: Config) -> None:
    def describe(_: Any, level: str, event: EventDict) -> EventDict:
        tallies.counts["log_lines", event["level"]] += 1
        if error := _error_of(event):
            if config.log_error_text:
                event.setdefault("exception", "".join(traceback.format_exception(error)).rstrip())
            else:
                event["exception"] = _without_words(error, set())
        return event

    def headline(_: Any, level: str, event: EventDict) -> EventDict:
        """Libraries put an error's words, addresses and other values into their message."""
        record: logging.LogRecord = event["_record"]
        if not config.log_error_text:
            event["event"] = f"{record.name} reported {'an error' if record.exc_info else 'a problem'}"
            event["at"] = f"{record.filename}:{record.lineno}"
        return event

    def uncaught(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        structlog.get_logger().critical("Plait stopped on a fault", exc_info=error)

    renderer: Processor = (
        structlog.processors.JSONRenderer()
        if config.log_format == "json"
        else structlog.dev.ConsoleRenderer(colors=False, exception_formatter=structlog.dev.plain_traceback)
    )
    common: list[Processor] = [
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper("iso"),
        describe,
    ]
    structlog.configure(
        processors=[*common, renderer],
        wrapper_class=structlog.make_filtering_bound_logger(config.log_level),
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
    )
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(processor=renderer, foreign_pre_chain=[headline, *common])
    )
    # Below warnings, HTTP libraries log addresses and bodies.
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.captureWarnings(True)
    sys.excepthook = uncaught
