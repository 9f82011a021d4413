"""What is written in a node and on a line, and how much room that takes."""
