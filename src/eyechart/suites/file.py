from eyechart.results.suite_file import BenchmarkEntry as BenchmarkEntry  # FORWARD
from eyechart.results.suite_file import Suite as Suite  # FORWARD
from eyechart.results.suite_file import SuiteFile as SuiteFile  # FORWARD
from eyechart.results.suite_file import SuiteJudge as Judge  # FORWARD  # noqa: F401
from eyechart.results.suite_file import SuiteModel as SuiteModel  # FORWARD
from eyechart.results.suite_file import is_suite_file as is_suite_file  # FORWARD
