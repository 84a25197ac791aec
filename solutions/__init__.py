"""One folder for each lab: its master notebook and its questions. Keep these from students."""
