"""Tasks that plan tool calls, run them in parallel, reflect on failures and recover."""
