"""What is shown: the nodes and lines of a picture, with their roles, colours and caption."""
