"""The hidden reference. Rows are examples: X is (m, n), W is (n, 1), b is (1,), y is (m, 1)."""
