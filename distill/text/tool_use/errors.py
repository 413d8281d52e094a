"""Whether a tool's reply is an error, and what the error says."""

import ast
import json
import re
from typing import Any

from distill.text.cues import any_of
from distill.text.keys import plain_keys

MAX_PARSED_CHARACTERS = 100_000
MAX_LITERAL_CHARACTERS = 2_000
MAX_ERROR_CHARACTERS = 400
SHORT_REPLY_CHARACTERS = 200
MAX_WRAPPERS = 4

_CLASS = r"(?:\w+\.){0,5}[A-Z]\w*(?:Error|Exception|Timeout|Denied|NotFound|Exceeded)"
_OPENS_WITH_ERROR = re.compile(
    rf"""\W{{0,4}}(?:
      {_CLASS}\b
    | (?:\w+\.){{1,3}}(?:errors?|exc|exceptions)\.[A-Z]\w+
    | (?i:(?:[a-z]+[ _]){{0,2}}(?:error|err|exception|fatal|failure|failed))
      (?:\s*[:\]!>(]|\s+-|\.?\s*$|\s+\[?[A-Z]*\d{{3}})
    | (?i:(?:an?\ (?:\w+\ )?)?(?:error|exception)\ (?:occurred|while|when|in|from|code|\w+ing)\b)
    | (?i:(?:failed|unable)\ to|could\ not|couldn't|cannot|can't|invalid|permission\ denied)\b
    | (?i:http(?:/[\d.]+)?|status(?:[ _]code)?)\W{{1,3}}[45]\d\d\b
    | [45]\d\d\W{{1,3}}(?i:bad|unauthori|forbidden|not\ |conflict|too\ many|unprocessable
        |internal|service\ un|gateway|client\ error|server\ error|method\ not|payload|request\ t)
    | (?i:erreur|fehler|errore|erro|ошибка|错误|錯誤|失败|エラー|오류)\s*[:：]
    )""",
    re.VERBOSE,
)
_SAYS_NO_ERROR = re.compile(r"\W{0,4}(?:no|last|total|mean|standard|without) ", re.IGNORECASE)
_REFUSAL = any_of("""
    not found, does not exist, no such, timed out, access denied, permission denied, not allowed,
    not permitted, not authorised, not authorized, limit exceeded, quota exceeded,
    connection refused, already exists, insufficient, is required, failed with
""")
_SETBACK = any_of("""
    cannot, can't, could not, couldn't, unable to, sorry, unavailable, expired, declined, denied,
    rejected, refused, forbidden, invalid, missing, exceeds, must, out of stock, not enough,
    too large, too long, too many, too big, too late, too early, no longer, is already,
    are already, was already, has already, have already, is not, are not, was not, has not, have not
""")
_BAD_REFERENCE = re.compile(r"not (?:be )?found|no such|not exist|unknown|invalid|\b404\b", re.I)
_BAD_CHOICE = any_of(
    "taken, in use, full, another, unavailable, not available, no longer available"
)
_DONE = re.compile(r"\W{0,3}(?:ok|done)\b|.*\b(?:success|has been|have been)", re.IGNORECASE)
_ERROR_LINE = re.compile(r"^(?:npm )?(?:error|fatal|err!)(?::|\[\w+\]:|(?<=!)) .*", re.I | re.M)
_EXIT = re.compile(r"^.{0,30}\bexit(?:ed with)?(?: code| status)\W{0,3}(\d{1,3})\W*$", re.I | re.M)
_TRACEBACK = "Traceback (most recent call last)"
_RAISED = re.compile(rf"{_CLASS}\b|(?:\w+\.){{0,5}}\w+: ")
_CUT_JSON_ERROR = re.compile(r"""\{\s*["']error["']\s*:\s*["']([^"'\n]{1,400})""")
_ERROR_KEYS = ("error", "errors", "err", "errormessage", "errormsg", "exception", "errorcode")
_MESSAGE_KEYS = ("message", "msg", "detail", "errordescription", "reason", "stderr", "title")
_BODY_KEYS = ("body", "content", "text", "output", "result", "response", "stdout")
_STATUS_KEYS = ("status", "statuscode", "httpstatus", "code", "type", "result")
_BAD_STATUSES = ("error", "failed", "failure", "fail")
_HTTP_ERRORS = frozenset(map(str, range(400, 600)))
_NOTHING = ("", "none", "null", "false", "0", "ok", "[]", "{}")


def error_in(content: str, flagged: bool = False, acts: bool = False) -> str | None:
    """The error's own words, or None if the reply is no error. `flagged`: the log says it is.

    What a look-up fetched may say anything. A tool that `acts` speaks of the call itself, so
    weaker signs count in its replies.
    """
    error = _read(content.strip(), flagged, MAX_WRAPPERS, acts)
    return None if error is None else " ".join(error[:MAX_ERROR_CHARACTERS].split())


def rejects_reference(error: str) -> bool:
    """Whether it says that what the call named does not exist."""
    return bool(_BAD_REFERENCE.search(error))


def rejects_choice(error: str) -> bool:
    """Whether it says that what the call named cannot be had."""
    return bool(_BAD_CHOICE.search(error))


def parse_structure(text: str) -> Any:
    """JSON or a Python literal as a value; None for anything else, or anything huge."""
    if not text.lstrip().startswith(("{", "[")) or len(text) > MAX_PARSED_CHARACTERS:
        return None
    try:
        # Not strict, since a line break stands where encoded data was taken out of a string.
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        try:
            return ast.literal_eval(text) if len(text) <= MAX_LITERAL_CHARACTERS else None
        except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            return None


def _read(value: Any, flagged: bool, depth: int, acts: bool = False) -> str | None:
    if depth < 0:
        return "" if flagged else None
    if isinstance(value, str):
        parsed = parse_structure(value)
        if not isinstance(parsed, dict | list):
            return _in_text(value.strip(), flagged) or _setback(value.strip(), flagged, acts)
        value = parsed
    if isinstance(value, list) and value and (flagged or len(value) == 1):
        first = value[0]
        is_wrapper = isinstance(first, dict) and (first.get("type") == "text" or len(first) == 1)
        return _read(first, flagged, depth - 1, acts) if flagged or is_wrapper else None
    if isinstance(value, dict):
        return _in_object(value, flagged, depth, acts)
    return "" if flagged else None


def _in_object(reply: dict[Any, Any], flagged: bool, depth: int, acts: bool) -> str | None:
    fields = plain_keys(reply)
    errors = [fields[key] for key in _ERROR_KEYS if _is_set(fields.get(key))]
    errors = [each for each in errors if each is True or not isinstance(each, int | float)]
    if not (flagged or errors or _reports_failure(fields)):
        keys = (*_BODY_KEYS, "message") if acts else _BODY_KEYS
        wrapped = [fields[key] for key in keys if key in fields and len(fields) <= 2]
        is_done = any(fields.get(key) is True for key in ("ok", "success"))
        return _read(wrapped[0], False, depth - 1, acts) if wrapped and not is_done else None
    if isinstance(place := fields.get("loc"), list) and place and "msg" in fields:
        return f"{place[-1]}: {fields['msg']}"
    words = [fields[key] for key in _MESSAGE_KEYS if _is_set(fields.get(key))][:1]
    bodies = [fields[key] for key in _BODY_KEYS if _is_set(fields.get(key))][:1]
    parts = [_read(each, True, depth - 1) for each in [*errors[:1], *words] or bodies]
    said = ": ".join(dict.fromkeys(filter(None, parts)))
    status = next((f"HTTP {fields[k]}" for k in _STATUS_KEYS if _is_http_error(fields.get(k))), "")
    return said or status


def _reports_failure(fields: dict[str, Any]) -> bool:
    if fields.get("iserror") is True or any(fields.get(k) is False for k in ("ok", "success")):
        return True
    if any(_is_set(fields.get(key)) for key in ("exitcode", "returncode", "errcode")):
        return True
    if fields.keys() == {"detail"}:  # as FastAPI and Django REST framework refuse a request
        return True
    # A record that was looked up, such as a payment, may have failed while the call did not.
    known = (*_STATUS_KEYS, *_MESSAGE_KEYS, *_BODY_KEYS, "requestid", "traceid")
    if any(key.endswith("id") and key not in known for key in fields) or len(fields) > 6:
        return False
    statuses = [fields.get(key) for key in _STATUS_KEYS]
    return any(_is_http_error(each) or str(each).lower() in _BAD_STATUSES for each in statuses)


def _is_http_error(status: object) -> bool:
    return str(status) in _HTTP_ERRORS


def _is_set(value: object) -> bool:
    return value is not None and str(value).strip().lower() not in _NOTHING


def _in_text(text: str, flagged: bool) -> str | None:
    head, tail = text[:2_000], text[-4_000:]
    first, last = head.partition("\n")[0], tail.rpartition("\n")[2]
    if cut := _CUT_JSON_ERROR.match(head):
        return cut[1]
    exit_code = _EXIT.search(first) or _EXIT.search(last)
    flagged = flagged or bool(exit_code and int(exit_code[1]))
    # A traceback amid other output is what a tool was asked to show, such as a log file.
    if _TRACEBACK in tail + first and (flagged or _TRACEBACK in first or _RAISED.match(last)):
        return next((line for line in reversed(tail.split("\n")) if _RAISED.match(line)), last)
    if flagged:
        return _telling_line(head + "\n" + tail if len(text) > len(head) else head)
    if _OPENS_WITH_ERROR.match(first) and not _SAYS_NO_ERROR.match(first):
        return first if len(first.split()) > 1 else " ".join(head.split("\n")[:2])
    is_short = len(text) <= SHORT_REPLY_CHARACTERS and "\n" not in text and text[:1] not in "[{"
    return text if is_short and _REFUSAL.search(text) else None


def _setback(text: str, flagged: bool, acts: bool) -> str | None:
    """A refusal in plain words, or an error line amid a command's output."""
    if flagged or not acts:
        return "" if flagged else None
    if "\n" in text:
        line = _ERROR_LINE.search(text[-2_000:])
        return line[0] if line else None
    is_prose = len(text) <= SHORT_REPLY_CHARACTERS and text[:1] not in "[{"
    return text if is_prose and _SETBACK.search(text) and not _DONE.match(text) else None


def _telling_line(text: str) -> str:
    """The line of a failed command's output that most likely says why."""
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    lines = [line for line in lines if not _EXIT.match(line)] or lines
    telling = (line for line in lines if _OPENS_WITH_ERROR.match(line) or _REFUSAL.search(line))
    return next(telling, lines[0] if lines else "")
