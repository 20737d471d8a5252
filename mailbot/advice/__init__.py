"""The engine put to work on the club: which model is current, who is consulted, and what may be shown of them."""
