"""Metrics, and the tests that tell skill from luck."""
