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
