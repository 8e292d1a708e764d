from eyechart.solvers.draw_guess import guess_of as guess_of  # FORWARD
