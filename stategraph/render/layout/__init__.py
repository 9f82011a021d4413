"""Where things go. A place is a complex number, with the imaginary axis pointing up."""
