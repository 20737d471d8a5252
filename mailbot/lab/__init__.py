"""Experiments on the bot's own algorithms: data sets, protocols, metrics and reports."""
