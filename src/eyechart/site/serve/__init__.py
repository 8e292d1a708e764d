"""`eyechart season serve`: a local page on which a person draws and guesses."""
