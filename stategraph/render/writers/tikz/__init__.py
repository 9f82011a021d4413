"""TikZ that needs no library, takes the document's fonts, and can be edited by hand."""
