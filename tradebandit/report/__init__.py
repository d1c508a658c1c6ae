"""Terminal tables and HTML pages, drawn from saved results alone."""
