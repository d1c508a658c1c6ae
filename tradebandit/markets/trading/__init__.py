"""Trading as a bandit game, on the one ledger."""
