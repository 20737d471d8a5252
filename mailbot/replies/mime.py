"""A finished message: 7-bit, with CRLF line ends, so that any relay takes it as it is."""

import binascii
import secrets
from collections.abc import Mapping, Sequence
from email.charset import BASE64, Charset
from email.header import Header
from email.message import Message
from email.policy import compat32
from email.utils import formataddr, formatdate
from typing import NamedTuple

# Folding at the usual 78 columns mangles long message ids and links. RFC 5322, 2.1.1, allows 998.
_POLICY = compat32.clone(linesep="\r\n", max_line_length=998, mangle_from_=False)
_EXACT_UTF8 = Charset("utf-8")
_EXACT_UTF8.body_encoding = BASE64


class Attachment(NamedTuple):
    name: str
    subtype: str  # of text/
    content: str


class Envelope(NamedTuple):
    club: str
    sender: str
    recipient: str
    subject: str
    message_id: str
    references: Sequence[str] = ()  # oldest first. The last is the mail that is answered.
    extra: Mapping[str, str] = {}


def assemble(envelope: Envelope, text: str, html: str, attachments: Sequence[Attachment] = ()) -> bytes:
    message = _multipart("alternative", [_body("plain", text), _body("html", html)])
    if attachments:
        message = _multipart("mixed", [message, *map(_attachment, attachments)])
    message["From"] = formataddr((" ".join(envelope.club.split()), envelope.sender))
    message["To"] = envelope.recipient
    message["Subject"] = _literal(envelope.subject)
    message["Date"] = formatdate(usegmt=True)
    message["Message-ID"] = envelope.message_id
    if envelope.references:
        message["In-Reply-To"] = envelope.references[-1]
        message["References"] = " ".join(envelope.references)
    message["MIME-Version"] = "1.0"
    # RFC 3834, 5, and Microsoft's own header: both ask other robots not to answer.
    headers = {"Auto-Submitted": "auto-replied", "X-Auto-Response-Suppress": "All", **envelope.extra}
    for name, value in headers.items():
        message[name] = value
    return message.as_bytes(policy=_POLICY)


def _literal(words: str) -> str:
    """A header value that decodes to exactly these words, even where they look like an encoded word themselves."""
    words = " ".join(words.split())
    return words if words.isascii() and "=?" not in words else Header(words, "utf-8", header_name="Subject").encode()


def _multipart(subtype: str, parts: list[Message]) -> Message:
    message = Message()
    # "=_" cannot occur in quoted-printable or base64 text.
    message["Content-Type"] = f'multipart/{subtype}; boundary="=_{secrets.token_hex(8)}"'
    for part in parts:
        message.attach(part)
    return message


def _body(subtype: str, content: str) -> Message:
    part = Message()
    part["Content-Type"] = f"text/{subtype}; charset=utf-8"
    part["Content-Transfer-Encoding"] = "quoted-printable"
    # The email package's own encoder is written in Python, and would cost more than all the advice.
    part.set_payload(binascii.b2a_qp(content.encode(errors="replace")).decode())
    return part


def _attachment(attachment: Attachment) -> Message:
    part = Message()
    part["Content-Type"] = f"text/{attachment.subtype}"
    part.add_header("Content-Disposition", "attachment", filename=attachment.name)
    part.set_payload(attachment.content, _EXACT_UTF8)
    return part
