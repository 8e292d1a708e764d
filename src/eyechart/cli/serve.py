from eyechart.cli.season import serve_season as serve_season  # FORWARD
