# What both the terminal and the site say. phrases.py explains the form.
caution.questions_disagree:
  - "This row merges runs that disagree on {value:question/questions}, and only the fuller or later run counts. If they are different models, such as two checkpoints, name each run with --metadata name=NAME. To name a finished run, see docs/report.md."
  - "此行合并了多次运行，它们在 {value} 道题上结果不一致，只有更完整或更新的一次计入。若它们是不同的模型（如两个检查点），请用 --metadata name=NAME 为每次运行命名。为已完成的运行命名，见 docs/report.md。"
caution.words_disagree:
  - "This row merges runs that disagree on {value:word/words}, and only the fuller or later run counts. If they are different models, such as two checkpoints, name each run with --metadata name=NAME. To name a finished run, see docs/report.md."
  - "此行合并了多次运行，它们在 {value} 个词上结果不一致，只有更完整或更新的一次计入。若它们是不同的模型（如两个检查点），请用 --metadata name=NAME 为每次运行命名。为已完成的运行命名，见 docs/report.md。"
caution.rows:
  - "The benchmark has {value:row/rows}, and this copy of it has another number, so its score does not compare with published ones."
  - "该基准应有 {value} 行数据，而这份数据的行数不同，得分不能与已发表的成绩比较。"
caution.altered:
  - "Its data is not the published data ({value}), so its score does not compare with published ones."
  - "所用数据与已发表的数据不同（{value}），得分不能与已发表的成绩比较。"
caution.skipped:
  - "-T skip_bad left {value:bad row/bad rows} out of its data, and of its score."
  - "-T skip_bad 略过了 {value} 行有问题的数据，它们不计入得分。"
caution.broken_groups:
  - "Its score leaves out {value:broken group/broken groups}. A group is right only if all of its questions are, and only some of these were asked."
  - "有 {value} 组题目不完整，未计入得分。一组题目须全部答对才算正确，而这些组只问了一部分。"
caution.some_parts:
  - "Its questions come from only some of the parts that the score averages, worth {value:.0%} of it. Add --sample-shuffle to --limit to draw from all of them."
  - "题目只涉及得分所平均的部分项目，这些项目占总权重的 {value:.0%}。在 --limit 之外加上 --sample-shuffle，即可从所有项目中抽题。"
caution.reducer:
  - "Its log combines epochs with --epochs-reducer {value}. The scores here are the mean over epochs, so they can differ from the log's."
  - "其日志用 --epochs-reducer {value} 汇总各轮结果。此处的得分是各轮的平均值，可能与日志不同。"
caution.served: ["{value}", "{value}"]
caution.judge_served: ["Its judge is in doubt. {value}", "其裁判模型存疑。{value}"]
served.other: ["{asked} was asked, but the server says that {names} answered.", "请求的模型是 {asked}，但服务端称作答的是 {names}。"]
served.changed: ["The model behind {asked} changed during the run: {names} answered.", "{asked} 背后的模型在运行中发生了变化：作答的有 {names}。"]
left_out.earlier:
  - "Runs on an earlier version of {name} are left out: {rows}. A later run of a model reuses its replies where it can."
  - "已略过 {name} 旧版本上的运行：{rows}。之后的运行会尽量复用这些回答。"
left_out.marked_again:
  - "The first marks on {name} are left out, since the same answers were marked again: {rows}."
  - "{name} 上的回答已重新评分，最初的评分已略过：{rows}。"
left_out.benchmark: ["Runs on {name} are left out, since they are not the suite's: {rows}.", "已略过 {name} 上不属于该套件的运行：{rows}。"]
left_out.models:
  - "Runs on {name} are left out, since the suite does not list their models: {rows}."
  - "已略过 {name} 上套件未列出的模型：{rows}。"
left_out.failed: ["An earlier run of {name}, in which {rows} gave no answer, is left out.", "已略过 {name} 较早的一次运行，其中 {rows} 没有给出任何回答。"]
left_out.beyond: ["On {name}, answers beyond the suite's `limit` are left out: {rows}.", "{name} 上超出套件 limit 的回答已略过：{rows}。"]
left_out.repeated:
  - "On {name}, only the fuller or later of repeated runs counts: {rows}."
  - "{name} 上重复的运行只计入更完整或更新的一次：{rows}。"
left_out.games: ["Games are left out, since they ask no questions: {rows}.", "游戏不含题目，已略过：{rows}。"]
doubt.way.logs: ["put a judge's name in place of MODEL", 把 MODEL 换成裁判模型的名称]
doubt.way.suite:
  - "add the line `judge: PROVIDER/MODEL` to the suite's file if it has none"
  - "在套件文件中加入一行`judge: PROVIDER/MODEL`（如果还没有）"
doubt.way.suite_letters:
  - "add the line `judge: PROVIDER/MODEL` to the suite's file if it has none, and `judge: model` to this benchmark's entry"
  - "在套件文件中加入一行`judge: PROVIDER/MODEL`（如果还没有），并在该基准的条目中加入`judge: model`"
doubt.way.suite_as_written:
  - "add the line `judge: PROVIDER/MODEL` to the suite's file if it has none, and `as_written: true` to this benchmark's entry"
  - "在套件文件中加入一行`judge: PROVIDER/MODEL`（如果还没有），并在该基准的条目中加入`as_written: true`"
doubt.way.suite_match:
  - "add the line `judge: PROVIDER/MODEL` to the suite's file if it has none, and take `judge: match` out of this benchmark's entry"
  - "在套件文件中加入一行`judge: PROVIDER/MODEL`（如果还没有），并删去该基准条目中的`judge: match`"
doubt.no_judge:
  - "No judge can settle a reply that was cut off before its answer: that takes a new run with a higher token limit."
  - 在给出答案前就被截断的回答，裁判模型也无法判定，只能提高 token 上限后重新运行。
doubt.settle:
  - "To have a judge mark the unread replies, with no new answer bought, {way}. Then run: {command}"
  - "可由裁判模型评判无法读取的回答，无需重新付费作答：{way}，然后运行 {command}"
score_is: ["The score is {about}.", "得分为{about}。"]
figure_is: ["{name} is {about}.", "{name} 为{about}。"]
authors_rule_is:
  - "Authors' rule is the score with replies read as the benchmark's authors read them, faults included. Use it only to match their published figures."
  - “作者的规则”按基准作者的方法读取回复（包括其中的缺陷），只用于对照他们发表的成绩。
clusters: ["The intervals allow for related questions, which form {n:group/groups}.", "相关的题目构成 {n} 组，区间已考虑这一点。"]
own_words: ["{en}", "{zh}"]
coordinates: ["{name} ({scale}, {axis} first)", "{name}（{scale}，{axis} 在前）"]
coordinates.scale: ["from 0 to {top}", "取值 0 到 {top}"]
coordinates.pixels: [pixels of the image as it was sent, 所发送图片的像素]
coordinates.resized: [pixels of the image after its server has resized it, 服务端缩放后图片的像素]
coordinates.measured:
  - "its coordinates were measured as {words}, which fits {n} of {of} calibration pictures."
  - "经测定，其坐标为 {words}，{of} 张校准图片中有 {n} 张相符。"
coordinates.stated: ["its coordinates were stated as {words}.", "其坐标被指定为 {words}。"]
coordinates.replies: ["its coordinates are taken as {words}, which its replies clearly fit.", "其回答明显符合 {words}，故按此读取坐标。"]
misses: ["of its wrong answers, {near:,} are near misses, and {far:,} are on something else.", "其错误回答中，{near} 个接近目标，{far} 个指向别处。"]
caution.uncalibrated:
  - "Its replies to the calibration pictures fit no convention, so it may be unable to point. Its coordinates are read as the prompt asked for them: {value}."
  - "它对校准图片的回答不符合任何坐标约定，可能不具备定位能力。其坐标按提示词的要求读取：{value}。"
caution.coordinates: ["{value}", "{value}"]
better_coordinates:
  - "Its replies fit other coordinates far better: as {words}, {n:,} would be right, and not {now:,}. To mark them so, with no call: {command}"
  - "其回答更符合另一种坐标：按 {words} 读取，答对的将是 {n} 道而非 {now} 道。无需调用模型即可重新评分：{command}"
confusion: ["For each right label, how often each label was given. Recall is the share of its questions that were right, and precision the share of right answers where it was given.", 每个正确标签被答成各标签的次数。召回率是该标签的题目中答对的比例，精确率是答为该标签时答对的比例。]
ambiguous:
  - "an ambiguous value, such as 09/02/2018 or 1.234, could be read two ways, and scored 0. For dates, add -T dates=day_first or month_first."
  - "09/02/2018 或 1.234 之类的值有两种读法，记 0 分。对于日期，请加上 -T dates=day_first 或 month_first。"
sweep.title: ["Sweep: {model} on {benchmark}", "参数扫描：{model}，{benchmark}"]
sweep.shown: ["The cheapest setting that is shown to be within {margin} points of the best is {setting}.", "已证实与最佳设置相差不超过 {margin} 分的设置中，最便宜的是 {setting}。"]
sweep.so_far:
  - "The cheapest setting that is shown to be within {margin} points of the best is {setting}, though more questions might show it of {cheaper}."
  - "已证实与最佳设置相差不超过 {margin} 分的设置中，最便宜的是 {setting}；若题目更多，{cheaper} 也可能得到证实。"
sweep.too_few:
  - "There are too few questions to say which setting is within {margin} points of the best: {cheaper} is the cheapest that may be, but it could be {behind} behind."
  - "题目太少，无法判断哪个设置与最佳设置相差不超过 {margin} 分：{cheaper} 是其中可能符合的最便宜者，但它也可能落后 {behind} 分。"
sweep.unfinished: ["Not every setting has finished, so none is chosen.", 并非所有设置都已跑完，因此不作选择。]
sweep.no_costs: ["The server reported no tokens, so the cheapest setting is not known.", 服务端未报告 token 数，无法得知哪个设置最便宜。]
