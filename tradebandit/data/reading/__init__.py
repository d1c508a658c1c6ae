"""Everything that guesses at files: their layout, and which column, date and number is which."""
