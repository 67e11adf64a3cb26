"""The two domains of τ-bench, written as ordinary bundles."""
