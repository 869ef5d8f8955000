"""What can go wrong."""


class MoonvaleError(RuntimeError):
    """A fault in the world or the host. The message says what to do."""


class UsageError(MoonvaleError, ValueError):
    """A call that asks for something in the wrong way. An environment that is open stays usable."""
