from eyechart.cli.season import serve

serve_season = serve  # FORWARD
