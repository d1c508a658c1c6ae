"""The markets that the engine can host."""
