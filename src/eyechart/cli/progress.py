from eyechart.cli.terminal import progress as progress  # FORWARD
