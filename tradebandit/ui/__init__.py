"""The dashboard: the workspace's accounts, runs and supervisors, served to a browser on this computer.

It draws with the reports' code and works through the Python API. All that it remembers is its running jobs.
"""
