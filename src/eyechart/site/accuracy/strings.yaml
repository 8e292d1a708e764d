acc.title.published: ["{title}{number}", "{title}{number}"]
acc.title.file: ["{title}{number}", "{data}（{benchmark} 格式）{number}"]
acc.title.altered: ["{title}{number}", "{benchmark}（非已发表的数据）{number}"]
acc.title.probes: ["{title}{number}", "eyechart 生成题（非 {benchmark}）{number}"]
acc.title.saved: ["{benchmark}, as saved with the replies{number}", "{benchmark}（随回答保存的题目）{number}"]
acc.run_of: ["{name} · {board}", "{name} · {board}"]
acc.about.probes:
  - Questions that eyechart generated. Their scores say nothing about the published benchmark.
  - 由 eyechart 生成的题目，其得分不代表在正式基准上的表现。
acc.n_questions: ["{n:question/questions}", "{n} 道题"]
acc.n_failed: ["No score for {n:run/runs} that failed.", "有 {n} 次运行失败，没有得分。"]
acc.to_complete: ["Incomplete, and not ranked: {names}. {advice} {command}", "未完成，不参与排名：{names}。{advice} {command}"]
acc.partial_runs: ["Asked only {n:,} of {of:question/questions}: {names}.", "只运行了 {of} 道题中的 {n} 道：{names}。"]
acc.own_basis: ["{key}: {value}", "{key}：{value}"]
acc.ranked_apart: ["Ranked separately, because it differs in:", 因以下条件不同而单独排名：]
acc.apart:
  - "These runs can't be ranked with the benchmark's other leaderboards. What differs:"
  - 这些运行不能与该基准的其他排行榜一同排名。不同之处：
acc.incomplete:
  - "{name} is incomplete: {n:answer is/answers are} missing, and scored 0 for now."
  - "{name} 尚未完成：有 {n} 个回答缺失，暂按 0 分计。"
acc.failed:
  - "{name} has no score: none of its questions was both answered and marked."
  - "{name} 没有得分：所有题目都没有得到已评分的回答。"
acc.where.here: [where this site was built, 生成本站时所在的文件夹]
acc.where.logs: [of its logs, 日志所在的文件夹]
acc.where.suite: ["of the suite's file", 套件文件所在的文件夹]
acc.finish.complete: ["In the folder {where}, run", "请在{where}运行"]
acc.finish.rescore:
  - "These marks came from inspect score, so the run's own log must be complete and then scored again. COMPLETED_LOG stands for the new log that eyechart complete writes. In the folder {where}, run"
  - 这些评分来自 inspect score，需先补全原始日志，再重新评分。COMPLETED_LOG 指 eyechart complete 给出的日志。请在{where}运行
acc.finish.imported:
  - These replies were imported. Finish the run where it was made, and import it again.
  - 这些回答是导入的。请在原评测工具中补全运行，再重新导入。
acc.finish.rejudged:
  - The run went on under another judge or a newer rule, and is in that ranking.
  - 这次运行已改由另一裁判模型或新版规则继续，结果见相应的排行榜。
acc.finish.remedy: ["{remedy} That must come first. {advice}", "须先解决此问题：{remedy} {advice}"]
acc.doubt: [Unread or cut-off replies could overturn who leads., 无法读取或被截断的回答可能改变领先的结论。]
acc.doubt.unread:
  - "{name} has {n:reply/replies} that no rule could read, counted as wrong."
  - "{name} 有 {n} 条回答无法按规则读取，暂计为错误。"
acc.doubt.cut_off:
  - "{name} has {n:reply/replies} that hit the token limit, counted as wrong."
  - "{name} 有 {n} 条回答因达到 token 上限被截断，暂计为错误。"
acc.partial_run:
  - "{name} is partial: it was asked {n:,} of {of:question/questions}. Projected cost of a full run: {cost}."
  - "{name} 只运行了 {of} 道题中的 {n} 道。全部运行的预计费用：{cost}。"
acc.without_judge: ["That leaves out the judge, whose price is unknown.", 其中不含裁判模型的费用（价格未知）。]
acc.superseded:
  - "{name} was run more than once: {n:answer is/answers are} left out, since a fuller or later run answered the same questions."
  - "{name} 运行过不止一次：有 {n} 个回答已被更完整或更新的运行取代。"
acc.contents: [On this page, 本页内容]

acc.ranking: [Ranking, 排名]
acc.accuracy: [Accuracy, 准确率]
acc.score: [Score, 得分]
acc.other_figures: [Other figures, 其他指标]
acc.private_keys:
  - "This benchmark's answers may not be published, so the replies are left out too."
  - 该基准的答案不得公开，因此模型的回复也一并略去。
acc.authors_rule: ["Authors' rule", 作者的规则]
acc.by: ["By {column}", "按 {column} 划分"]
acc.key.score_dots: [A dot is the score and its line the 95% interval., 圆点为得分，线段为 95% 区间。]
acc.questions: [Questions, 题数]
acc.correct: [Correct, 正确]
acc.partial: [Partial, 部分正确]
acc.wrong: [Wrong, 错误]
acc.no_answer: [No answer, 未作答]
acc.missing: [Missing, 缺失]
acc.cut_off: [Cut off, 截断]
acc.fitted: [Fitted, 图片经调整]
acc.ranking_alt: [Each model's accuracy with its 95% interval, 各模型的准确率及其 95% 区间]
acc.key.dots: [A dot is the accuracy and its line the 95% interval., 圆点为准确率，线段为 95% 区间。]
acc.key.marked: ["† or a hollow dot marks a run that is partial or incomplete.", † 或空心圆点：部分运行或未完成。]
acc.key.chance: ["Dashed line: chance, {chance} for one guess.", "虚线：随机猜一次的准确率，{chance}。"]
acc.key.blind: ["×: the same model without the pictures.", ×：同一模型不看图时的得分。]
acc.key.unranked:
  - A run without a tier is incomplete, or was not asked the same questions as those with one.
  - 没有梯队的运行尚未完成，或题目与其他运行不同。
acc.key.tiers:
  - A tier is its best run, and every run that a paired test on the same questions can't tell from that one. The order within a tier may be chance.
  - 一个梯队包括其中得分最高的运行，以及在相同题目上经配对检验无法与之区分的运行。梯队内的先后可能出于偶然。
acc.controls: [Controls, 对照运行]
acc.control: [control, 对照]
acc.controls_about:
  - These runs are checks on the others. They ask in another way, so they are not ranked.
  - 这些运行用于检验其他运行。它们的提问方式不同，因此不参与排名。
acc.circular_about:
  - A circular run asks each question with its options in every rotation, and needs every answer to be right. Its score shows how much survives when a lucky position can't help.
  - circular 运行把每道题的选项逐一轮换后提问，全部答对才算正确。其得分表示排除位置上的运气后还剩多少。
acc.unreached:
  - "The run stopped before {n:question/questions}, so no log has the category. The overall score counts what was not reached as wrong, and the categories here leave it out."
  - "运行在 {n} 道题之前中断，日志中没有这些题的类别。总分把它们计为错误，此处的各类别则不含它们。"
acc.not_reached: [Not reached, 尚未进行]
acc.key.outcomes:
  - "No answer: the model refused, or gave nothing to mark. Missing: the API, the judge or the image failed. Both score 0. Cut off: replies that hit the token limit. Fitted: questions whose image was changed to fit the provider's limits."
  - 未作答：模型拒答，或没有给出可评分的内容。缺失：API、裁判模型或图片出错。两者都计 0 分。截断：达到 token 上限的回复。图片经调整：为满足服务商的限制而改动过图片的题目。
acc.key.epochs: ["Each question was asked several times (epochs), and every answer is counted.", 每道题问了多轮，每个回答都计入。]

acc.blind: [Without the pictures, 不看图]
acc.blind_about:
  - A blind run gets the text without the pictures. Its score shows how much can be answered without seeing.
  - 盲测只给文字，不给图片。其得分表示不看图能答对多少。
acc.sighted: [With the pictures, 看图]

acc.grouping.capability: [Capability, 能力]
acc.grouping.category: [Category, 类别]
acc.grouping.task: [Task, 任务]
acc.grouping.subject: [Subject, 学科]
acc.grouping.kind: [Kind, 种类]
acc.grouping.type: [Type, 类型]
acc.grouping.family: [Family, 题类]
acc.by_grouping: ["By {grouping}", "按{grouping}"]
acc.heat_alt: [Accuracy by model and category, 各模型在各类别上的准确率]
acc.key.heat:
  - Accuracy in percent; darker is higher. The table has each cell's count and interval.
  - 准确率（%），颜色越深越高。各格的题数和区间见表格。
acc.profile_alt: [Accuracy by category with 95% intervals, 各类别的准确率及其 95% 区间]
acc.category.VRel: [Visual relations, 视觉关系]
acc.category.Count: [Counting, 计数]
acc.category.Attr: [Attributes, 属性]
acc.category.Depth: [Depth and 3D, 深度与三维]
acc.category.Loc: [Localization, 定位]
acc.category.Comp: [Comparison, 比较]
acc.category.FGR: [Fine-grained recognition, 细粒度识别]
acc.category.Ctx: [Context integration, 上下文整合]
acc.category.OCR: [Reading text, 文字识别]
acc.category.Hallu: [Hallucination, 幻觉]
acc.category.direct_attributes: [An object's attributes, 物体属性]
acc.category.relative_position: [Where two objects lie, 相对位置]

acc.spending: ["Cost, tokens and time", 费用、token 与耗时]
acc.versus.cost: [Accuracy against cost, 准确率与费用]
acc.versus.tokens: [Accuracy against tokens, 准确率与 token 数]
acc.versus.time: [Accuracy against time, 准确率与耗时]
acc.axis.cost: ["Cost per 1,000 questions", 每千题费用]
acc.axis.tokens: [Tokens per question, 每题 token 数]
acc.axis.time: [Seconds per question, 每题秒数]
acc.cost: [Cost of the run, 本次运行费用]
acc.judge_cost: [Cost of the judge, 裁判费用]
acc.projected: [Projected cost, 全量预计费用]
acc.not_drawn: ["Unknown, so not drawn: {names}.", "数值未知，未画出：{names}。"]
acc.key.spending:
  - "The charts leave out the judge. Tokens are input and output; time is spent in the model's calls, without queueing or retries. Upright lines are 95% intervals. Where a name doesn't fit, the point is labelled with its # in the table."
  - "图中不含裁判模型。token 数包括输入和输出；耗时只计模型调用，不含排队和重试。竖线为 95% 区间。名称放不下时，各点以表格中的 # 编号标注。"

acc.published: [Published scores, 已发表的成绩]
acc.published_about:
  - These are other people's figures, as published, without counts or intervals. They are not ranked with the runs above.
  - 以下是他人发表的数字，照原样列出，不含题数和区间，不与本站结果一同排名。
acc.credit: ["Source: {credit}.", "来源：{credit}。"]
acc.published.file:
  - The runs above used a local file, which may not hold the questions that these scores are for.
  - 上方的运行使用本地文件，其题目未必与这些成绩所用的相同。
acc.published.probes:
  - The runs above used generated questions. These scores are for other questions, and don't compare with them.
  - 上方的运行使用生成的题目。这些成绩来自另一套题目，两者不可比较。

acc.method: [How it was run, 运行条件]
acc.defaults: ["The model had its default settings, and each question was put in the default way.", 模型使用默认设置，每道题均按默认方式提问。]
acc.settings_unknown: ["The replies were imported, so the model's settings are not known.", 这些回答是导入的，模型的设置未知。]
acc.some_families: ["It was asked {n} of the {of} families.", "只运行了 {of} 个题类中的 {n} 个。"]
acc.n_missing: ["{n} missing", "缺失 {n}"]
acc.browse: [Browse the questions, 浏览题目]
acc.its_mistakes: [See what it got wrong, 查看它答错的题目]

# In place of the strings with the same key but for ".marks", on a board that has partial marks.
acc.ranking_alt.marks: [Each model's score with its 95% interval, 各模型的得分及其 95% 区间]
acc.key.chance.marks: ["Dashed line: chance, {chance} for one guess.", "虚线：随机猜一次的得分，{chance}。"]
acc.heat_alt.marks: [Score by model and category, 各模型在各类别上的得分]
acc.key.heat.marks:
  - The mean mark in percent; darker is higher. The table has each cell's count and interval.
  - 平均得分（%），颜色越深越高。各格的题数和区间见表格。
acc.profile_alt.marks: [Score by category with 95% intervals, 各类别的得分及其 95% 区间]
acc.versus.cost.marks: [Score against cost, 得分与费用]
acc.versus.tokens.marks: [Score against tokens, 得分与 token 数]
acc.versus.time.marks: [Score against time, 得分与耗时]
acc.only_b.marks: [B has the higher mark, B 得分更高]
acc.only_a.marks: [A has the higher mark, A 得分更高]
acc.js.pair.marks:
  - "Of {{count}} questions that both have a mark on, A has the higher mark on {{a}} and B on {{b}}. They are equal on {{equal}}."
  - "两者都有结果的 {{count}} 道题中，A 得分更高的有 {{a}} 道，B 得分更高的有 {{b}} 道，得分相同的有 {{equal}} 道。"

acc.key.partial:
  - "Each answer has a mark from 0 to 1, and the score counts that mark. Partial: a mark between the two."
  - 每个回答有一个 0 到 1 的分数，得分按该分数计算。部分正确：分数介于 0 和 1 之间。
acc.wholly_right: [Wholly right, 完全正确的比例]
acc.mean_mark: ["{board}: a mean mark of {mean:.2f} in {of:run/runs}", "{board}：{of} 次运行平均得 {mean:.2f} 分"]
acc.order: [Order, 排序]
acc.order.id: [By id, 按题号]
acc.order.lowest: [Lowest mark first, 得分最低的在前]
acc.order.gap: [Largest gap first, 差距最大的在前]

acc.questions_of: ["Questions: {board}", "题目：{board}"]
acc.licence:
  - The questions and pictures belong to the dataset's makers, and its licence governs their reuse.
  - 题目和图片归数据集作者所有，转载须遵守其许可证。
acc.needs_script: [This page needs JavaScript., 本页需要启用 JavaScript。]
acc.outcome: [Outcome, 结果]
acc.all: [All, 全部]
acc.any_model: [Any model, 任一模型]
acc.model_a: [Model (A), 模型（A）]
acc.model_b: [Beside (B), 对比（B）]
acc.nothing_beside: [No other run, 不对比]
acc.not_correct: [Not correct, 未答对]
acc.only_b: [A wrong and B right, A 错 B 对]
acc.only_a: [A right and B wrong, A 对 B 错]
acc.compare: [Set two runs side by side, 并排对比两次运行]
acc.compare_of: ["Side by side: {board}", "并排对比：{board}"]
acc.marks_only:
  - This site has each run's mark on each question. The questions, pictures and replies are left out, since it was built without --with-questions.
  - 本站只含各次运行在每道题上的结果。生成时未使用 --with-questions，因此不含题目、图片和回复。
acc.any_means:
  - With no model chosen, the filters leave out blind and circular runs.
  - 未选择模型时，筛选不含盲测和 circular 运行。
acc.got_it: ["{board}: right in {right} of {of:run/runs}", "{board}：{of} 次运行中 {right} 次答对"]
acc.js.pair:
  - "Of {{count}} questions that both have a mark on, only A got {{a}} right, only B {{b}}, both {{both}} and neither {{neither}}."
  - "两者都有结果的 {{count}} 道题中，只有 A 答对 {{a}} 道，只有 B 答对 {{b}} 道，都答对 {{both}} 道，都答错 {{neither}} 道。"
acc.js.ahead: ["On the whole benchmark, {{name}} is ahead, and the lead is real.", "在整个基准上，{{name}} 确实领先。"]
acc.js.level: ["On the whole benchmark, a paired test can't tell them apart.", 在整个基准上，配对检验无法区分两者。]
acc.js.rotation: ["With the options moved up {{n}}:", "选项上移 {{n}} 位后："]
acc.js.amount: ["Level {{level}}: {{amount}} {{unit}}", "第 {{level}} 级：{{amount}} {{unit}}"]
acc.always: [Always correct, 全部答对]
acc.never: [Never correct, 无一答对]
acc.both.always: [Both right, 两者都对]
acc.both.never: [Both wrong, 两者都错]
acc.previous: [Previous, 上一页]
acc.next: [Next, 下一页]
acc.js.showing: ["{{first}}–{{last}} of {{count}}", "第 {{first}}–{{last}} 题，共 {{count}} 题"]
acc.js.none: [No question matches., 没有符合条件的题目。]
acc.js.question: ["Question {{id}}", "题目 {{id}}"]
acc.js.target: [Reference answer, 参考答案]
acc.js.picture: ["Picture {{n}} of question {{id}}", "题目 {{id}} 的第 {{n}} 张图"]
acc.js.shrunk: ["Shrunk from {{width}} × {{height}}.", "原图为 {{width}} × {{height}}，此处已缩小。"]
acc.js.preview:
  - "The log holds only this preview. The model was sent the picture at {{width}} × {{height}}."
  - "日志中只有这张预览图。模型收到的原图为 {{width}} × {{height}}。"
acc.js.no_picture_none: [This question has no picture., 这道题没有图片。]
acc.js.no_picture_unlogged:
  - "The logs hold no picture, since they were written without images. That is --no-log-images, or a suite with log_images: false."
  - "日志未保存图片（使用了 --no-log-images，或套件设置了 log_images: false）。"
acc.js.no_picture_imported: ["The logs hold no picture, since the replies were imported.", 这些回复是导入的，日志中没有图片。]
acc.js.no_picture_blind: ["The logs hold no picture, since only blind runs asked this question.", 只有盲测运行问过这道题，日志中没有图片。]
acc.js.no_picture_unsent: ["The logs hold no picture, since this question was never sent with one.", 这道题从未连同图片发出，日志中没有图片。]
acc.js.no_picture_unreadable: [The picture in the log could not be read., 日志中的图片无法读取。]
acc.js.no_text: [No log holds this question., 日志中没有这道题。]
acc.js.no_reply: [(no reply to show), （没有可显示的回复）]
acc.js.empty: [(no text), （没有文字）]
acc.js.shortened: [This is the end of the reply; the log has all of it., 这里只显示回复的末尾，完整内容见日志。]
acc.js.marking: ["Marking: ", 评分说明：]
acc.js.epoch: ["epoch {{n}}", "第 {{n}} 轮"]
acc.js.unloaded: [This question's file could not be loaded., 无法加载这道题的文件。]

# A run's diagnosis.
why.title: ["Why {name} fails", "{name} 为什么答错"]
why.link: [Why it fails, 它为什么答错]
why.lead:
  - "It failed {failed} of {n:question/questions}, and {examined} of those were asked again with one thing changed at a time."
  - "{n} 道题中它答错了 {failed} 道，其中 {examined} 道被重新提问，每次只改变一个条件。"
why.missing: ["{n:question is/questions are} missing from the run, and left out.", "另有 {n} 道题缺失，未计入。"]
why.unfinished:
  - "The diagnosis is incomplete: {n:question was/questions were} begun and not finished. Run eyechart diagnose again."
  - "诊断尚未完成：有 {n} 道题已开始但未做完。请再次运行 eyechart diagnose。"
why.claim.cut_off: [The token limit explains, 输出长度上限可以解释]
why.claim.unread: [Replies that eyechart could not read are, eyechart 读不出答案的回复占]
why.claim.unstable: [Simply asking again puts right, 原样再问一次就能纠正]
why.claim.option_order: [The order of the options explains, 选项顺序可以解释]
why.claim.resolution: [Resolution explains, 分辨率可以解释]
why.claim.reasoning: [Reasoning explains, 推理可以解释]
why.of_failures: [" of failures.", " 的错误。"]
why.try.cut_off: [Try a higher --max-tokens., 可以提高 --max-tokens。]
why.try.unread: ["Try a prompt that asks for a bare answer, or a judge if the task takes one.", 可以在提示词中要求只给答案；如果任务支持，也可以使用裁判模型。]
why.try.unstable: ["Try a lower --temperature, or --epochs for a steadier score.", 可以降低 --temperature，或用 --epochs 得到更稳定的分数。]
why.try.option_order: ["Try -T circular=true, which gives no credit for a lucky position.", 可以使用 -T circular=true，碰巧选对位置不再得分。]
why.try.resolution: [Try -T zoom=true., 可以使用 -T zoom=true。]
why.try.resolution.max_side: [Try a larger -T max_side., 可以增大 -T max_side。]
why.try.resolution.zoom: ["It can zoom, but it doesn't look in the right place.", 它可以放大图片，但没有看对地方。]
why.try.resolution.local: ["Try -M image_splitting=true, if the model has that.", 若模型支持，可以使用 -M image_splitting=true。]
why.try.reasoning: [Try a prompt that has it describe the picture first., 可以在提示词中让它先描述图片。]
why.nothing: [No change rescues more failures than luck could., 没有哪种改变纠正的错误多于运气所能解释的数量。]
why.blind: ["Of {n:right answer/right answers} asked again without the picture,", "{n} 道答对的题去掉图片后重问，扣除猜中的部分，有"]
why.needed_none: [" needed no picture, beyond chance.", " 并不需要图片。"]
why.causes: [Causes, 原因]
why.cause: [Cause, 原因]
why.labelled: [Failures labelled, 标注的错误数]
why.beyond: [Share beyond luck, 超出运气的比例]
why.may_be_luck: [may be luck, 可能是运气]
why.method:
  - Each failure gets one label. Asking again rescues some failures by luck, so a share counts only what its change rescues beyond the controls. The share for unstable counts one exact repeat. Shares can overlap.
  - 每个错误只有一个标注。重新提问总会碰巧纠正一些错误，所以比例只计入某种改变超出对照组的部分。“不稳定”的比例只计一次原样重问。各比例可能重叠。
why.by_category: [By category, 按类别]
why.category: [Category, 类别]
why.failures: [Failures, 错误数]
why.examples: [The failures, 错题]
why.all: ["All {n} with this label", "查看全部 {n} 道同类错题"]
why.pages: ["Pages:", 页码：]
why.no_questions: [This site leaves out the questions and their pictures. --with-questions puts them in., 本站未包含题目和图片。使用 --with-questions 可以加入。]
why.key:
  - The first picture is the question's, and any small ones are its other pictures and the enlarged parts. Later tries rotate the options, so “= B” gives a reply's letter in the order shown. A label is firm if the question's own tries are clear, and the whole run bears its cause out.
  - 第一张图是题目原图，小图是题目的其他图片和放大的局部。后续提问会轮换选项，“= B” 表示该回复对应此处所列的哪个选项。若本题的各次提问结果明确，且整次运行也支持该原因，标注即为“可靠”。
why.firm: [firm, 可靠]
why.tentative: [tentative, 待定]
why.id: ["Question {id}", "第 {id} 题"]
why.picture: ["Picture {n} of question {id}", "第 {id} 题的第 {n} 张图"]
why.no_picture: [The diagnosis's log has no picture for this question., 诊断日志中没有这道题的图片。]
why.empty: [(no text), （没有文字）]
why.that_is: ["= {option}", "= {option}"]
why.cause.cut_off: [Cut off, 被截断]
why.cause.unread: [Unread, 未读出]
why.cause.unstable: [Unstable, 不稳定]
why.cause.option_order: [Option order, 选项顺序]
why.cause.resolution: [Resolution, 分辨率]
why.cause.reasoning: [Reasoning, 推理]
why.cause.unexplained: [Unexplained, 原因不明]
why.evidence.cut_off: ["The reply hit the token limit, and is right with a higher one.", 回复达到了长度上限，提高上限后答对。]
why.evidence.unread: [The reply holds an answer that eyechart could not read., 回复中有答案，但 eyechart 没能读出。]
why.evidence.unstable: ["It is sometimes right when asked again, with nothing that matters changed.", 不改变任何实质条件再问，有时能答对。]
why.evidence.option_order: [It keeps to one letter when the options are rotated., 轮换选项后，它仍选同一个字母。]
why.evidence.resolution: [It is right when it also gets enlarged parts of the picture., 同时给出放大的局部后，它能答对。]
why.evidence.reasoning: ["It is right from its own description of the picture, and not without it.", 只看它自己对图片的描述就能答对，没有描述则不能。]
why.evidence.unexplained: [No change put it right., 任何改变都没能让它答对。]
why.change.run: [In the run, 原回复]
why.change.same_limit: [Same token limit, 相同长度上限]
why.change.higher_limit: [Higher token limit, 更高长度上限]
why.change.restated: [Asked what it meant, 让它复述答案]
why.change.repeat: [Asked again, 原样重问]
why.change.varied: [Rotated or reworded, 轮换选项或微调措辞]
why.change.enlarged: [With enlarged parts, 加上放大的局部]
why.change.description: [Its description of the picture, 它对图片的描述]
why.change.described: [From its description, 只看它的描述]
why.change.blind: [With no picture, 不给图片]

# In place of the strings with the same key but for ".marks", where there are partial marks.
why.lead.marks:
  - "It lost marks on {failed} of {n:question/questions}, {points} points in all, and {examined} of those were asked again with one thing changed at a time."
  - "{n} 道题中它在 {failed} 道上失分，共失 {points} 分，其中 {examined} 道被重新提问，每次只改变一个条件。"
why.of_failures.marks: [" of the marks lost, or {points} points.", " 的失分，即 {points} 分。"]
why.nothing.marks: [No change regains more marks than luck could., 没有哪种改变挽回的失分多于运气所能解释的数量。]
why.method.marks:
  - A failure is an answer that lost marks, and each gets one label. Asking again regains some marks by luck, so a share counts only the lost marks that its change regains beyond the controls. The share for unstable counts one exact repeat. Shares can overlap.
  - 有失分的回答即为一个错误，每个错误只有一个标注。重新提问总会碰巧挽回一些失分，所以比例只计入某种改变超出对照组的部分。“不稳定”的比例只计一次原样重问。各比例可能重叠。
why.evidence.cut_off.marks: ["The reply hit the token limit, and gets a higher mark with a higher limit.", 回复达到了长度上限，提高上限后得分更高。]
why.evidence.unstable.marks: ["It sometimes gets a higher mark when asked again, with nothing that matters changed.", 不改变任何实质条件再问，有时得分更高。]
why.evidence.resolution.marks: [It gets a higher mark when it also gets enlarged parts of the picture., 同时给出放大的局部后，它的得分更高。]
why.evidence.reasoning.marks: ["It gets a higher mark from its own description of the picture, and not without it.", 只看它自己对图片的描述就能得分更高，没有描述则不能。]
why.evidence.unexplained.marks: [No change was shown to raise its mark., 没有哪种改变被证实能提高它的得分。]
acc.js.overlay: ["The target is green. Answers are pink, each with its model's number.", 绿色为目标，粉色为各模型的回答，并标有模型的编号。]
acc.js.close_up: ["The target, enlarged.", 目标的放大图。]
acc.private_questions: ["This benchmark's questions may not be passed on, so the site shows only the marks.", 该基准的题目不得转发，因此本站只显示得分。]
why.claim.frames: [Too few frames explain, 帧数太少可以解释]
why.try.frames: [Try a larger -T frames., 可以增大 -T frames。]
why.cause.frames: [Frames, 帧数]
why.evidence.frames: [It is right when it gets more frames of the clip., 给出视频的更多帧后，它能答对。]
why.evidence.frames.marks: [It gets a higher mark when it gets more frames of the clip., 给出视频的更多帧后，它的得分更高。]
why.change.more_frames: [With more frames, 给出更多帧]
acc.js.strip: ["The model was sent these {{n}} pictures one by one, the first at {{width}} × {{height}}.", "模型逐张收到这 {{n}} 张图，第一张的尺寸为 {{width}} × {{height}}。"]
acc.by_field: [By field, 按字段]
acc.field: [Field, 字段]
acc.fault.wrong: [Wrong, 值错误]
acc.fault.missing: [Missing, 遗漏]
acc.fault.invented: [Invented, 无中生有]
acc.fault.swapped: [Day and month swapped, 日月颠倒]
acc.fault.ambiguous: [Ambiguous, 有歧义]
acc.confusion: [Confusion matrix, 混淆矩阵]
acc.label: [Right label, 正确标签]
acc.other_label: [(other), （其他）]
acc.recall: [Recall, 召回率]
acc.precision: [Precision, 精确率]
