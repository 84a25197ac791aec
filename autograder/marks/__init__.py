"""From stored results, people's marks and the deadline rules to final marks."""
