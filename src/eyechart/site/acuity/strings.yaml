acuity.label: [Acuity, 视力表]
acuity.title: ["Acuity, {data}", "视力表（{data}）"]
acuity.about:
  - An eye chart for models. Each family of generated questions gets harder, level by level, until the model fails.
  - 给模型用的视力表。每类题目都由程序生成，难度逐级增加，直到模型答不出来。
acuity.amount: ["{amount}{unit}", "{amount}{unit}"]
acuity.comma: [", ", 、]
acuity.lower: [lower is better, 越小越好]
acuity.higher: [higher is better, 越大越好]
acuity.axis: ["{axis}; {better}", "{axis}，{better}"]
acuity.exhibit: ["Eye chart, {family}. Answer: {answer}", "视力表（{family}）。答案：{answer}"]
acuity.family: [Family, 题类]

acuity.status.measured: [measured, 已测出]
acuity.status.at_chance: [at chance throughout, 始终处于随机水平]
acuity.status.never_fails: [never fails, 始终未失败]
acuity.status.fails_easiest: [fails the easiest level, 最易一级即失败]
acuity.status.too_few: [too few answers, 回答太少]
acuity.status.irregular: [no curve fits, 无法拟合曲线]
acuity.status.unanswered: [hardly answers, 几乎未作答]
acuity.meaning.irregular: [clearly better at harder levels than at easier ones., 较难等级的成绩明显好于较易等级。]
acuity.meaning.unanswered: [nine replies in ten had no answer., 九成回复未给出答案。]
acuity.meaning.measured:
  - the difficulty at which accuracy has fallen halfway from the model's best to chance. An end of the interval with < or > lies beyond the levels asked. A reply with no answer is treated as a random guess, and missing questions are left out.
  - 正确率处于随机水平与模型上限正中间时的数值。区间端点带 < 或 > 表示超出了所测范围。未给出答案的回复按随机猜测计，缺失的回答不计入。
acuity.meaning.at_chance: [random guessing could have scored this well., 随机猜测也可能得到这样的成绩。]
acuity.meaning.never_fails:
  - even at the hardest level asked, accuracy has not fallen halfway to chance, though some answers may be wrong.
  - 在所测的最难一级，正确率也未降到模型上限与随机水平的中点，但个别题目可能答错。
acuity.meaning.fails_easiest:
  - better than chance, but even at the easiest level asked, accuracy is nearer to chance than to 100%.
  - 高于随机水平，但即使在所测的最易一级，正确率也更接近随机水平而非 100%。
acuity.meaning.too_few:
  - the score is not clearly better than chance, or too few questions were asked to tell.
  - 得分未明显高于随机水平，或题目太少而无法判断。
acuity.term: ["{term}:", "{term}："]

acuity.thresholds: [Thresholds, 阈值]
acuity.threshold: [Threshold, 阈值]
acuity.thresholds_about:
  - The difficulty at which each model starts to fail, in each family's own unit. Click a family's name for its pictures, or a model's name for its chart.
  - 各模型开始答错时的难度，以该题类自己的单位表示。点击题类名称可查看示例图片，点击模型名称可查看它的图表。
acuity.thresholds_alt:
  - Each threshold and its 95% interval, on a scale from the easiest level to the hardest
  - 各项阈值及其 95% 区间，刻度从最易一级到最难一级
acuity.key.thresholds:
  - Each scale is logarithmic, from the easiest level on the left to the hardest. Further right is better. The pale bar covers the levels that the model can answer, the dot is its threshold, and the line is the 95% interval. An arrow means that the interval goes beyond the levels asked. A row without a dot has no threshold.
  - 各行均为对数刻度，左端最易，右端最难，越靠右越好。浅色条为模型能看清的范围，圆点为阈值，线段为 95% 区间，箭头表示区间超出所测范围。没有圆点的行没有阈值。

acuity.blind.none:
  - "{name} got no pictures, and is above chance in no family: none has a Holm p under {alpha}."
  - "{name} 没有看图，在任何题类上都未高于随机水平（以 Holm 校正后 p < {alpha} 为准）。"
acuity.blind.some:
  - "{name} got no pictures, yet is above chance in: {families} (Holm p under {alpha}). In those families, the text alone may give the answer away."
  - "{name} 没有看图，却在以下题类上高于随机水平：{families}（Holm 校正后 p < {alpha}）。这些题目可能不靠视觉也能答对。"

acuity.curves: [Curves, 曲线]
acuity.curve_alt: ["{family}: the share of right answers at each level", "{family}：各等级的正确率"]
acuity.legend_alt: [Each model's colour and marker, 各模型的颜色和标记]
acuity.key.curves:
  - Points are the share of right answers at each level, from easy on the left to hard, on a logarithmic scale. The dashed line is chance. A reply that gives none of the possible answers is treated as a random guess in the curve but as wrong in the points, so a curve can lie above its points. Only a measured threshold has a fitted curve, and a mark with its 95% interval in the grey strip.
  - 各点为每个等级的正确率，左易右难，对数刻度。虚线为随机水平。拟合曲线把未给出该等级任一备选答案的回复按随机猜测计，因此可能高于各点。只有测出阈值时才画出拟合曲线，并在灰色条中标出阈值及其 95% 区间。
acuity.one_picture: [All the curves as one picture, 在一张图中查看全部曲线（英文）]
acuity.accuracy_about:
  - This is the accuracy over all levels, including those that are meant to be too hard. It ranks the runs on this page, and can't be compared with any other score.
  - 按全部等级计算，包括有意设得过难的等级。它只用于本表各次运行的排名，不能与其他成绩比较。

acuity.chance: ["Chance is {chance}.", "随机水平为 {chance}。"]

acuity.levels: [Right answers at each level, 各等级的答对题数]
acuity.key.levels:
  - Each cell shows the level's difficulty, then how many questions were right, leaving out missing ones. Holm p is the probability of doing this well by guessing, corrected for the number of families.
  - 每格上方为该等级的数值，下方为答对题数和有结果的题数。Holm p 是随机猜测达到同等成绩的概率，已按题类数量校正。
acuity.easy_to_hard: [From easiest to hardest, 从最易到最难]
acuity.holm: [Holm p, Holm p]

acuity.examples: [An example at each level, 各等级示例]
acuity.examples_about:
  - These questions are only examples, and are never used in a run. Each picture links to its full size. The frames and enlargements are for you; a model gets neither.
  - 这些题目不会出现在任何运行中，问题保留英文原文。点击图片可查看原图。方框和放大图仅供读者参考，模型看不到。
acuity.other_version:
  - "No examples: these logs are of task version {logged}, and this eyechart draws version {version}, whose pictures may differ."
  - "没有示例：这些日志来自任务版本 {logged}，而当前的 eyechart 生成的是版本 {version}，图片可能不同。"
acuity.level: ["Level {n}: {amount}", "第 {n} 级：{amount}"]
acuity.picture_alt: ["Picture {n} at {amount}", "{amount}时的第 {n} 张图"]
acuity.crop: ["The framed {side} × {side} px, enlarged", "方框内 {side} × {side} 像素的放大图"]
acuity.answer: ["Answer:", 答案：]
