"""A file for each of the dashboard's pages."""
