"""The jobs that users run. Each is a command and a function of the Python API."""
