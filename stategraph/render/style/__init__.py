"""What every stage shares: colours, fonts, and text that is made to fit."""
