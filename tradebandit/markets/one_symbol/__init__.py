"""Trading as a bandit game: rounds, the ledger, and the two markets that agents play."""
