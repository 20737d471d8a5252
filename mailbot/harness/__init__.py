"""Talk to a real mailbot over real SMTP, from a test or a script. See docs/harness.md."""

from mailbot.harness.bot import Bot
from mailbot.harness.mail import Answer, compose
from mailbot.harness.relay import CapturingRelay

__all__ = ["Answer", "Bot", "CapturingRelay", "compose"]
