"""The explorer: one HTML file that holds a graph, and the script that shows it."""
