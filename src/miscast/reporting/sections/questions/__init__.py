"""What the report shows of each question: its shares, gaps and tests, alone and crossed with another."""
