"""What each job takes, a file a job. They stand apart from the jobs so that `--help` loads nothing heavy.

Each has `SETTINGS`, from which the command's flags, the reference and the dashboard's form are made.
"""
