"""The review page: a local site for the work that needs a person."""
