from eyechart.game.seasons.file import SeasonFile
from eyechart.game.seasons.season import Season


def refuse_changes(file: SeasonFile, logs: object, rounds: object) -> None:  # TEMPORARY
    Season(file)
