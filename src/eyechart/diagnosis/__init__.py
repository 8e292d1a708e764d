"""Why a model fails, and when the benchmark is at fault."""
