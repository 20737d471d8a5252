"""From facts to finished mail.

A section template holds the wording, once, and yields blocks. A layout then draws the blocks as text, as mail HTML or
as a web page. Only the layouts know about escaping.
"""

from mailbot.replies.blocks import Block, Section, blocks_of
from mailbot.replies.layouts import Frame, html, plain_text, text
from mailbot.replies.mime import Attachment, Envelope, assemble

__all__ = ["Attachment", "Block", "Envelope", "Frame", "Section", "assemble", "blocks_of", "html", "plain_text", "text"]
