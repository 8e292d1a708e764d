from eyechart.solvers.draw_guess import rendered as rendered  # FORWARD
