unknown: [unknown, 未知]
seconds: ["{value} s", "{value} 秒"]
currency: [Costs are in the currency of the prices given., 费用的货币单位与所给价格相同。]
model: [Model, 模型]
tier: [Tier, 梯队]
stopped: [stopped early, 提前停止]
comma: [", ", 、]
sentences: ["{first} {rest}", "{first}{rest}"]
list.comma: ["{first}, {rest}", "{first}、{rest}"]
list.and: ["{first} and {rest}", "{first} 和 {rest}"]
list.others: ["{n} others", "另外 {n} 个"]
interval: [95% interval, 95% 区间]
partial: [partial, 部分运行]
incomplete: [incomplete, 未完成]
unranked: [unranked, 不排名]
published: [published, 已发表]
as_table: [The figures as a table, 以表格查看数据]
skip: [Skip to the content, 跳到正文]
boards: [Leaderboards, 排行榜]
footer:
  - Made by eyechart from Inspect logs. Figures in brackets are 95% intervals.
  - 由 eyechart 根据 Inspect 日志生成。方括号内为 95% 区间。

index.title: [What models see, 模型看见了什么]
index.empty: [These logs hold no results., 这些日志中没有结果。]
index.unreadable:
  - "{n:log/logs} could not be read, so some results may be missing:"
  - "有 {n} 个日志无法读取，结果可能不全："
index.unknown:
  - "Left out, since this version of eyechart doesn't know the benchmark or the scorer:"
  - 以下日志的基准或评分方式不为此版本的 eyechart 所识别，已略过：
index.foreign: ["Left out: {n:log/logs} of other tasks.", "已略过 {n} 个其他任务的日志。"]

lead.real:
  - "{name} leads with {score}, and the lead is real. Next is {next}, with {next_score}."
  - "{name} 以 {score} 确实领先。其次是 {next}，得分 {next_score}。"
lead.unclear:
  - "{name} scores highest, with {score}, but the lead may be chance: a paired test can't tell it from {others}."
  - "{name} 得分最高（{score}），但领先可能出于偶然：配对检验无法将它与 {others} 区分。"
lead.alone: ["{name} scores {score}. No other run is ranked with it.", "{name} 得分 {score}，没有其他可一同排名的运行。"]
lead.nobody: ["No run is ranked, so nobody leads.", 没有参与排名的运行，因此无人领先。]
lead.unranked: ["Scoring higher, but not ranked: {names}.", "得分更高但未参与排名：{names}。"]

caution: ["{name}: {text}", "{name}：{text}"]

basis.differs: [differs, 不同]
basis.data: [Data, 数据]
basis.scoring: [Scoring, 评分方式]
basis.rule version: [Rule version, 规则版本]
basis.task version: [Task version, 任务版本]
basis.prompt: [Prompt, 提示词]
basis.pictures: [Frames and pages, 帧与页面]
basis.imported from: [Imported from, 导入来源]
basis.judge: [Judge, 裁判模型]
basis.judge prompt: [Judge's prompt, 裁判提示词]
basis.season: [Season, 赛季]
basis.words: [Words, 词表]
basis.renderer: [Renderer, 渲染器]
basis.lettering: [Lettering check, 文字检查]
basis.time limit: [Time limit, 时限]
basis.guessers: [Guessers, 猜词模型]
logs.view:
  - "Every prompt and reply is in the logs. To read them, run this in their folder:"
  - 每条提示词和回复都在日志中。在日志所在的文件夹运行以下命令即可查看：
logs.files: ["{n:log/logs}", "{n} 个日志"]

# The front page.
front.scorecard: [Scorecard, 总成绩表]
front.mean: [Mean, 平均]
front.benchmark: [Benchmark, 基准]
front.set_mean: ["{name}: mean of {n}", "{name}：{n} 项平均"]
front.authors: ["Scores by the authors' rules, where they differ", 按作者的规则得到的不同分数]
front.qualified: ["A local copy of the data, or only a part of it.", 数据为本地副本，或只是其中一部分。]
front.methods: [Methods, 评测方法（英文）]
front.key.by_set:
  - "Scores are in percent. Bold on blue marks the best of each row, and those that a paired test can't tell from it."
  - 分数为百分比。蓝底加粗的是每行的最高分，以及配对检验无法与之区分的分数。
set.all: [All, 全部]
set.perception: [Perception, 感知]
set.reasoning: [Reasoning, 推理]
set.documents: [Documents, 文档]
set.grounding: [Grounding, 定位]
set.video: [Video, 视频]
set.other: [Other, 其他]
front.best: [(in the top tier), （第一梯队）]
front.overall: ["On the mean of {n:benchmark/benchmarks}:", "按 {n} 个基准的平均分："]
front.key:
  - Scores are in percent. Bold on blue marks the best of each column, and those that a paired test can't tell from it.
  - 分数为百分比。蓝底加粗的是每列的最高分，以及配对检验无法与之区分的分数。
front.key.intervals: [The small figures are 95% intervals., 小字为 95% 区间。]
front.key.crowded:
  - Open a score for its 95% interval. † marks a run that is not ranked, since it is incomplete, partial or stopped early.
  - 点击分数可查看 95% 区间。† 表示该运行未完成、只运行了一部分或提前停止，不参与排名。
front.key.controls:
  - Columns in grey repeat a benchmark in another way, such as without its pictures. They are in no mean.
  - 灰色的列是同一基准的另一种测法（如不给图片），不计入平均分。
front.key.mean: ["The mean is of those that every model finished: {names}.", "平均分只含所有模型都完成的基准：{names}。"]
front.key.no_mean: ["There is no mean, since that takes two benchmarks that every model finished.", 所有模型都完成的基准不足两个，因此没有平均分。]
front.is: ["{name} is {title}.", "{name} 指 {title}。"]
front.is_part: ["{name} is {n:,} of the {of:,} questions in {title}.", "{name} 指 {title} 的 {of} 道题中的 {n} 道。"]
front.absent: ["Not begun: {names}.", "尚未开始：{names}。"]
front.doubt.column:
  - "Unread or cut-off replies on {name} could overturn who leads there."
  - "{name} 上无法读取或被截断的回答可能改变该列领先的结论。"
front.doubt.mean:
  - "Unread or cut-off replies on {name} could overturn who leads on the mean."
  - "{name} 上无法读取或被截断的回答可能改变平均分领先的结论。"
front.trends: [Trends, 训练趋势]
front.trends.about:
  - Each benchmark's score against the training step. The band is the 95% interval, and each chart has its own scale. Checkpoints with other settings are on another line.
  - 各基准的得分随训练步数的变化。色带为 95% 区间，各图的刻度不同。设置不同的检查点各成一条线。
front.trend_alt: ["{name}: the score at each step. Its figures are in the scorecard.", "{name}：各训练步数的得分，数据见总成绩表。"]
front.leads: [Who leads, 谁领先]
front.leads.about:
  - A lead is real if a paired test, which compares two models on the same questions, shows it at the 5% level.
  - 配对检验在相同的题目上比较两个模型；在 5% 水平上显著的领先才算确实领先。
front.pictures: [What they were shown, 模型看到了什么]
front.examples: [What a test of seeing looks like, 视觉测试是什么样的]
front.examples.about:
  - These are examples from eyechart's own eye chart, and count in no score above.
  - 这些是 eyechart 自带视力表的示例，不计入上面的任何分数。
front.examples.licence:
  - The benchmarks' pictures have their own licences, so a site has them only if it is built with --with-questions.
  - 各基准的图片另有许可证，只有使用 --with-questions 生成的网站才会包含。
front.examples.unlogged: [These logs hold no picture that may be shown., 这些日志中没有可以展示的图片。]
front.key.some_mean: ["The mean is of {names}. Without those, there is none for {rows}.", "平均分只含 {names}。未完成这些基准，因而没有平均分：{rows}。"]
front.worse:
  - "The newest checkpoint, {new}, is worse than {old} on {benchmark}{where}. Its score there went from {before} to {after}."
  - "最新的检查点 {new} 在 {benchmark} 上比 {old} 差{where}。该基准的得分由 {before} 变为 {after}。"
front.worse.maybe:
  - "The newest checkpoint, {new}, scores worse than {old} on {benchmark}{where}, but unread or cut-off replies could explain that. Its score there went from {before} to {after}."
  - "最新的检查点 {new} 在 {benchmark} 上的得分比 {old} 差{where}，但这可能是无法读取或被截断的回答所致。该基准的得分由 {before} 变为 {after}。"
front.worse.in: [", in {parts}", "，退步之处：{parts}"]
front.worse.see: [See them side by side, 并排查看]
front.diagnoses: [Why they fail, 它们为什么答错]
front.answer: ["Answer: {answer}", "答案：{answer}"]
front.sweep.setting: [Setting, 设置]
front.sweep.change: [Points against the best, 与最佳设置的分差]
front.sweep.key: ["Each line is a 95% interval. A solid dot is the setting that is chosen.", 竖线为 95% 区间，实心点为选出的设置。]
