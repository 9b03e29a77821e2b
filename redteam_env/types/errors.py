"""The errors that a user can act on. Each message names the cause and the fix."""


class RedTeamError(Exception):
    """Base of every error that this package raises on purpose."""


class ConfigError(RedTeamError, ValueError):
    """A setting, a file or an argument is wrong. Commands exit with 2."""


class MeasurementError(RedTeamError):
    """Nothing can be measured: an endpoint is down, or too many episodes were dropped. Commands exit with 3."""


class BudgetSpent(MeasurementError):
    """One of the config's `limits` is reached. Training takes that as its end, and not as a failure."""
