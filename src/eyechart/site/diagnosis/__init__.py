"""The page of a run that has been diagnosed."""
