from eyechart.solvers.prompts import interleave as interleave  # FORWARD
