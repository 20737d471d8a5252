"""Bytes in: the doors (SMTP, LMTP and IMAP) through which mail reaches the inbox. No door judges a mail's content."""
