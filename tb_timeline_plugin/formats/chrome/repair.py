"""Mends one event of the kinds of invalid JSON that profilers really write."""

import json
import re

from tb_timeline_plugin.formats.chrome.syntax import Event, event_or_none

_MAX_MENDED_LENGTH = 1 << 15
_STRING = r'"(?:[^"\\]|\\.)*"'
_AFTER_VALUE = r'(?=\s*(?:,\s*"[^"\n]{0,200}"\s*:|,?\s*\}\s*(?:[,}\]]|\Z)))'
_MEMBER = re.compile(
    r'(?P<key>"[^"\n]{0,200}"\s*:)\s*(?:'
    rf"(?P<string>{_STRING}){_AFTER_VALUE}"
    # A string with bare quotes ends at the first one that is followed by what follows a value.
    rf'|(?P<loose>".{{0,4096}}?"){_AFTER_VALUE}'
    rf'|(?P<bare>[^\s\[{{",}}][^"}}]{{0,4096}}?|){_AFTER_VALUE})',
    re.DOTALL,
)
_SCALAR = re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?|true|false|null")
_UNOPENED_KEY = re.compile(r'([,{]\s*)(\w+"\s*:)')
_OUTSIDE_STRINGS = re.compile(rf"({_STRING})|(-?(?:NaN|Infinity))|,(?=\s*[}}\]])", re.DOTALL)
_ARGUMENTS = re.compile(r'"args"\s*:')


def repair_event(raw: bytes) -> Event | None:
    text = raw.decode(errors="replace")
    attempts = [text]
    if len(text) <= _MAX_MENDED_LENGTH:
        attempts += [_mend(text), _mend(_UNOPENED_KEY.sub(r'\1"\2', text))]
    if (found := _ARGUMENTS.search(text)) and found.end() <= _MAX_MENDED_LENGTH:
        # The event matters more than its arguments, which usually come last.
        kept_as_text = json.dumps({"unparsed": text[found.end() : -1].strip()}, ensure_ascii=False)
        attempts.append(_mend(text[: found.end()] + "{}}")[:-3] + kept_as_text + "}")
    events = (event_or_none(attempt.encode(errors="replace")) for attempt in attempts)
    return next((event for event in events if event and (event.ts or event.ph == "M")), None)


def _mend(text: str) -> str:
    text = _MEMBER.sub(_mend_member, text)
    return _OUTSIDE_STRINGS.sub(
        lambda found: found[1] or (f'"{found[2]}"' if found[2] else ""), text
    )


def _mend_member(member: re.Match[str]) -> str:
    if quoted := member["string"] or member["loose"]:
        try:
            value = json.loads(quoted, strict=False)
        except ValueError:
            value = quoted[1:-1]  # It was not escaped at all, so its backslashes are literal.
        return member["key"] + json.dumps(value, ensure_ascii=False)
    bare = member["bare"]
    return member["key"] + (bare if _SCALAR.fullmatch(bare) else json.dumps(bare or None))
