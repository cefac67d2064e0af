"""Requests that fail: which are tried again and when, and how the rest are put to the user."""

import hashlib
import re
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from email.utils import parsedate_to_datetime
from http.client import responses
from itertools import count

import requests
import tenacity

from crossdock.publish import reasons
from crossdock.support import activity
from crossdock.support.errors import CrossdockError

TIMEOUTS = (30, 300)  # to connect, and to read: a server stores a large upload before it answers
_TRIES = 5
_THROTTLED_TRIES = 7  # backing off from a minute, these outlast an hourly limit
_LONGEST_WAIT = 3700
_LONGEST_CAUSE = 600
# An error page may quote the request, with credentials in a form that we never saw.
_CREDENTIALS = re.compile(r"(?<=Basic )[\w+/]{16,}=*|pypi-[\w-]{32,}")


class RequestError(CrossdockError):
    def __init__(self, message: str, cause: requests.RequestException) -> None:
        self.status = None if cause.response is None else cause.response.status_code
        self.may_pass = _may_pass(cause)
        advice = "; run the same command later, and it carries on from here"
        super().__init__(message + advice * self.may_pass)
        self._reason = "" if cause.response is None else reasons.reason(cause.response)

    def advised(self, advice: str, about: str) -> str:
        """With `advice`, unless the server gave a reason that does not match `about`."""
        applies = not self._reason or re.search(about, self._reason, re.IGNORECASE)
        return f"{self}\nhint: {advice}" if applies else str(self)


class Unsettled(requests.RequestException):
    """A refusal that another look at the server may clear up."""


class Patience:
    """Runs the requests to one server. No message of its making holds one of `secrets`."""

    def __init__(self, secrets: Iterable[str | None]) -> None:
        # A server's reason has its spaces folded by the time that it is searched.
        self._secrets = [" ".join(secret.split()) for secret in secrets if secret]

    def __call__[T](self, what: str, attempt: Callable[[], T]) -> T:
        """The result of `attempt`, which must be safe to repeat. `what` follows "cannot"."""

        def announce(state: tenacity.RetryCallState) -> None:
            cause = self._cause(_error_of(state))
            activity.step(f"cannot {what} ({cause}); trying again in {state.upcoming_sleep:.0f} s")

        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(_may_pass),
            wait=_pause,
            stop=_enough,
            before_sleep=announce,
            sleep=wait,
            reraise=True,
        )
        try:
            return retrying(attempt)
        except requests.RequestException as error:
            raise RequestError(f"cannot {what}: {self._cause(error)}", error) from None

    def write[T](self, what: str, write: Callable[[], T], landed: Callable[[], T | None]) -> T:
        """A write that fails may still have landed, so look before each further try."""
        tries = count()
        return self(what, lambda: (next(tries) and landed()) or write())

    def hide(self, text: str) -> str:
        for secret in self._secrets:
            # A dummy password such as "x" would blot out half the message.
            text = text.replace(secret, "***") if len(secret) > 3 else text
        return activity.redact(_CREDENTIALS.sub("***", text))

    def _cause(self, error: requests.RequestException) -> str:
        if error.response is None:
            innermost: BaseException = error
            while deeper := innermost.__cause__ or innermost.__context__:
                innermost = deeper
            text = str(innermost)
        else:
            status, reason = error.response.status_code, reasons.reason(error.response)
            text = f"{status} {reason or responses.get(status, '')}"
        line = self.hide(" ".join(text.split()))[:_LONGEST_CAUSE]
        return "".join(filter(str.isprintable, line))


def wait(seconds: float) -> None:
    time.sleep(seconds)


def checked(response: requests.Response) -> requests.Response:
    response.raise_for_status()
    return response


def found(response: requests.Response) -> bool:
    return response.status_code != 404 and checked(response).ok


def sha256_of(response: requests.Response) -> str:
    """The hash of a streamed download."""
    with response:
        response.raise_for_status()
        digest = hashlib.sha256()
        for chunk in response.iter_content(1 << 20):
            digest.update(chunk)
    return digest.hexdigest()


def _error_of(state: tenacity.RetryCallState) -> requests.RequestException:
    assert state.outcome
    error = state.outcome.exception()
    assert isinstance(error, requests.RequestException)
    return error


def _may_pass(error: BaseException) -> bool:
    if not isinstance(error, requests.RequestException):
        return False
    if error.response is None:
        # The ValueErrors among them are requests that can never be made, such as a bad URL.
        return not isinstance(error, ValueError) and "CERTIFICATE_VERIFY" not in str(error)
    status = error.response.status_code
    return status >= 500 or status == 408 or _is_throttled(error) or isinstance(error, Unsettled)


def _is_throttled(error: requests.RequestException) -> bool:
    response = error.response
    if response is None or response.status_code not in (403, 429):
        return False
    return (
        response.status_code == 429
        or "retry-after" in response.headers
        or response.headers.get("x-ratelimit-remaining") == "0"
        or "rate limit" in response.text.lower()
    )


def _pause(state: tenacity.RetryCallState) -> float:
    error = _error_of(state)
    if error.response is not None and (asked := _asked_pause(error.response)) is not None:
        return max(asked, 1)
    return float((60 if _is_throttled(error) else 1) << (state.attempt_number - 1))


def _asked_pause(response: requests.Response) -> float | None:
    headers = response.headers
    with suppress(KeyError, ValueError):
        if headers.get("retry-after", "").isdecimal():
            return float(headers["retry-after"])
        # By the server's clock, since ours may be wrong.
        now = (
            parsedate_to_datetime(headers["date"]).timestamp() if "date" in headers else time.time()
        )
        if "retry-after" in headers:
            return parsedate_to_datetime(headers["retry-after"]).timestamp() - now
        if headers["x-ratelimit-remaining"] == "0":
            return int(headers["x-ratelimit-reset"]) - now + 1
    return None


def _enough(state: tenacity.RetryCallState) -> bool:
    tries = _THROTTLED_TRIES if _is_throttled(_error_of(state)) else _TRIES
    return state.attempt_number >= tries or _pause(state) > _LONGEST_WAIT
