"""The hidden reference. In every lab, X is (m, n): a row for each example."""
