"""A lab: finding and loading it, building what is handed out, and proving it."""
