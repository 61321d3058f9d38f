from choicescope.errors import ChoicescopeError


class SelfTestError(ChoicescopeError):
    """The install does not do what it should."""
