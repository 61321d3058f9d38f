"""Errors whose message is meant for the user: what happened, where, and what to try."""


class ChoicescopeError(Exception):
    """The base of every error that Choicescope raises on purpose."""


class DataError(ChoicescopeError):
    """The data cannot be read, or cannot support the analysis."""


class SettingsError(ChoicescopeError):
    """A setting has a value that makes no sense."""


class OutputError(ChoicescopeError):
    """A result cannot be written."""


class Cancelled(ChoicescopeError):
    """The job was cancelled."""
