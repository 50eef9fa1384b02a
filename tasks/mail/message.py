"""Messages as bytes, ready for the wire and for an .eml file."""

import hashlib
import re
import unicodedata
from email.headerregistry import Address
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate, make_msgid

from classlens.configs.email import EmailSettings, split_name

# Seven bits pass through any relay unchanged.
_POLICY = SMTP.clone(cte_type="7bit")
_LONGEST_NAME_BYTES = 100


def flatten(message: EmailMessage) -> bytes:
    return message.as_bytes(policy=_POLICY)


def plain_text(subject: str, text: str) -> bytes:
    message = EmailMessage(policy=_POLICY)
    message["Subject"] = " ".join(subject.split())
    message.set_content(text)
    return flatten(message)


def addressed(content: bytes, email: EmailSettings, address: str) -> bytes:
    """`content` under one recipient's headers, so that a large report is encoded only once."""
    name, sender = split_name(email.sender)
    headers = EmailMessage(policy=_POLICY)
    headers["From"] = Address(name, addr_spec=sender)
    headers["To"] = Address(addr_spec=address)
    headers["Date"] = formatdate(localtime=True)
    headers["Message-ID"] = make_msgid(domain=email.sender_domain)
    if email.smtp:
        headers["Auto-Submitted"] = "auto-generated"  # asks for no out-of-office replies
    else:
        headers["X-Unsent"] = "1"  # Outlook opens it as a draft
    return b"".join(_POLICY.fold_binary(*header) for header in headers.items()) + content


def safe_name(text: str) -> str:
    """A file name on any system. Texts that lose characters get a digest, and so stay distinct.

    The ledger finds its records by these names: a change here needs a new ledger format.
    """
    text = unicodedata.normalize("NFC", text)
    name = re.sub(r"[^\w@+(). -]", "_", text)
    name = name.encode()[:_LONGEST_NAME_BYTES].decode(errors="ignore").strip(". ")
    if name and name == text:
        return name
    return f"{name}~{hashlib.sha256(text.encode()).hexdigest()[:12]}"
