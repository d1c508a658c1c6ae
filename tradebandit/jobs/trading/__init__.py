"""What backtests, sweeps and paper accounts share: settings, prepared symbols, agents and playing."""
