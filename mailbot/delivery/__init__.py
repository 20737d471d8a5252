"""Bytes out: the courier takes replies from the outbox to a relay or a Maildir, at least once each."""
