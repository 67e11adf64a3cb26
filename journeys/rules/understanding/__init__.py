"""From the customer's words to commands. Nothing after this decides by the words."""
