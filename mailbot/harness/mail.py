"""Writing mail as a person's client does, and reading the bot's."""

import mimetypes
from collections.abc import Mapping
from dataclasses import dataclass
from email import message_from_bytes, policy
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from functools import cached_property

Attachments = Mapping[str, bytes | str]
ExtraHeaders = Mapping[str, str | None]

_POLICY = policy.SMTP.clone(max_line_length=998)  # a narrower line would mangle long Message-IDs


def compose(
    sender: str,
    to: str,
    text: str | None = "",
    *,
    subject: str = "",
    html: str | None = None,
    attachments: Attachments | None = None,
    headers: ExtraHeaders | None = None,
) -> bytes:
    """A mail's bytes. With `text` None it has only HTML. A header in `headers` replaces ours, and None removes it."""
    message = EmailMessage(_POLICY)
    usual = {
        "From": sender,
        "To": to,
        "Subject": subject,
        "Date": formatdate(),
        "Message-ID": make_msgid(domain="test"),
    }
    for name, value in [*usual.items(), *(headers or {}).items()]:
        del message[name]
        if value is not None:
            message[name] = value
    if text is None:
        message.set_content(html or "", subtype="html")
    else:
        message.set_content(text)
        if html is not None:
            message.add_alternative(html, subtype="html")
    for name, content in (attachments or {}).items():
        maintype, subtype = (mimetypes.guess_type(name)[0] or "application/octet-stream").split("/")
        data = content.encode() if isinstance(content, str) else content
        message.add_attachment(data, maintype=maintype, subtype=subtype, filename=name)
    return message.as_bytes()


@dataclass(frozen=True)
class Answer:
    """A mail from the bot."""

    to: str  # the envelope's recipient
    raw: bytes

    def __repr__(self) -> str:
        return f"<Answer to {self.to}: {self.subject}>"

    @cached_property
    def message(self) -> EmailMessage:
        return message_from_bytes(self.raw, policy=policy.default)

    @property
    def subject(self) -> str:
        return self.header("Subject")

    @property
    def message_id(self) -> str:
        return self.header("Message-ID")

    @cached_property
    def text(self) -> str:
        return self._body("plain")

    @cached_property
    def html(self) -> str:
        return self._body("html")

    @property
    def attachments(self) -> dict[str, bytes]:
        return {
            name: content
            for part in self.message.walk()
            if (name := part.get_filename()) and isinstance(content := part.get_payload(decode=True), bytes)
        }

    def header(self, name: str) -> str:
        return str(self.message.get(name, "")).strip()

    def quoted(self) -> str:
        """This mail as a client puts it under a reply."""
        lines = [f"> {line}".rstrip() for line in self.text.splitlines()]
        return "\n".join([f"On {self.header('Date')}, {self.header('From')} wrote:", *lines])

    def reply_headers(self) -> dict[str, str]:
        return {
            "Subject": self.subject if self.subject.lower().startswith("re:") else f"Re: {self.subject}",
            "In-Reply-To": self.message_id,
            "References": f"{self.header('References')} {self.message_id}".strip(),
        }

    def _body(self, subtype: str) -> str:
        part = self.message.get_body((subtype,))
        return str(part.get_content()).replace("\r\n", "\n") if part else ""
