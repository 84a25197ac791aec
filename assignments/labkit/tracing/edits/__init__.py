"""The small changes that are tried on a wrong answer. Each kind stands for one kind of slip."""
