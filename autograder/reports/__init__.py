"""What `grade` writes and prints. All of it is made from the `Result` records."""
