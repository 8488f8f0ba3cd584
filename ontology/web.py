"""HTTP requests, and trying again after a failure that may pass."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import requests
import tenacity
import urllib3

PASSING_STATUSES = (408, 429, 500, 502, 503, 504)
_TIMEOUTS = (15, 60)  # Seconds to connect, and between bytes.

T = TypeVar("T")

_log = logging.getLogger(__name__)


class WebError(Exception):
    """Its message is the cause alone. The caller says what was being fetched."""


class PassingError(WebError):
    """A failure that another try may not meet."""

    def __init__(self, problem: str, least_pause: float = 0) -> None:
        super().__init__(problem)
        self.least_pause = least_pause


def retried(attempt: Callable[[], T], label: str, pauses: Sequence[float]) -> T:
    """Tries once more after each of the pauses, in seconds, while the failure is a passing one."""

    def pause(state: Any) -> float:
        return max((*pauses, 0)[state.attempt_number - 1], state.outcome.exception().least_pause)

    def warn(state: Any) -> None:
        error = state.outcome.exception()
        _log.warning("%s: %s; trying again in %g s", label, error, state.upcoming_sleep)

    return tenacity.Retrying(
        retry=tenacity.retry_if_exception_type(PassingError),
        stop=tenacity.stop_after_attempt(len(pauses) + 1),
        wait=pause,
        before_sleep=warn,
        reraise=True,
    )(attempt)


@contextmanager
def as_web_error() -> Iterator[None]:
    try:
        yield
    except requests.exceptions.SSLError as error:
        raise PassingError(f"no secure connection: {error}") from error
    except (requests.ConnectionError, requests.Timeout) as error:
        raise PassingError("the server can't be reached") from error
    except (
        requests.exceptions.ChunkedEncodingError,
        requests.exceptions.ContentDecodingError,
        urllib3.exceptions.HTTPError,
    ) as error:
        raise PassingError("the download was cut short") from error
    except requests.RequestException as error:
        raise WebError(str(error)) from error


def get(url: str, read: Callable[[requests.Response], T], pauses: Sequence[float]) -> T:
    """What `read` makes of the answer. A transfer that fails midway is begun again."""
    headers = {"Accept-Encoding": "identity", "User-Agent": "ontobeam"}

    def attempt() -> T:
        with (
            as_web_error(),
            requests.get(url, headers=headers, stream=True, timeout=_TIMEOUTS) as response,
        ):
            if response.status_code == 200:
                return read(response)
            kind = PassingError if response.status_code in PASSING_STATUSES else WebError
            raise kind(f"HTTP {response.status_code} {response.reason}")

    return retried(attempt, url, pauses)
