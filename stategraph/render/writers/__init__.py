"""One writer for each format. A writer is given scenes and layouts, and knows no other writer."""
