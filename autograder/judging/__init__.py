"""From the cells of a submission to its result. Only this stage holds the reference."""
