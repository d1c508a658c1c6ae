"""The supervisor's jobs."""
