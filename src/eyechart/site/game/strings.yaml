game.title: [Draw & Guess, 你画我猜]
game.title.season: ["Draw & Guess: {name}", "你画我猜：{name}"]
game.title.self: ["Draw & Guess, self-guessing", 你画我猜（自画自猜）]
game.title.numbered: ["{title} ({n})", "{title}（{n}）"]
game.page: ["{page} · {game}", "{page} · {game}"]
game.tab.standings: [Standings, 排名]
game.tab.effort: [Costs, 成本与耗时]
game.tab.drawings: [Drawings, 画作]
game.tab.words: [Words, 词语]
game.tab.play: [Play, 我来猜]
game.lead:
  - Each word is drawn as SVG, with no writing. Guessers see the picture alone, and give one answer.
  - 用 SVG 画出词语，不许写字。猜词者只看图，只答一次。
game.about.total:
  - The total is the mean of how well a player draws and how well it guesses. A tier is a group of players that the results can't tell from its leader, so the order within a tier may be chance.
  - 总分是作画分与猜词分的平均。梯队是一组无法与其第一名区分的选手，梯队内的先后可能出于偶然。
game.wins: ["{names} wins, with a total of {score}.", "{names} 以 {score} 的总分获胜。"]
game.wins.tied: ["{names} share first place, with a total of {score}.", "{names} 以 {score} 的总分并列第一。"]
game.leads: ["{names} leads so far, with a total of {score}.", "{names} 以 {score} 的总分暂时领先。"]
game.leads.tied: ["{names} share the lead so far, with a total of {score}.", "{names} 以 {score} 的总分暂时并列第一。"]
game.among_ranked: ["Among ranked players: {verdict}", "在参与排名的选手中：{verdict}"]
game.lead.real: [The lead is real., 这一领先并非偶然。]
game.lead.unclear: ["The lead over {others} may be chance.", "对 {others} 的领先可能出于偶然。"]
game.best.draw: ["Best at drawing: {names} ({score}).", "作画最好：{names}（{score}）。"]
game.only.draw: ["{score} of the guesses on the drawings by {names} were right.", "对 {names} 画作的猜测中，{score} 猜中了。"]
game.only.guess: ["{names} guessed {score} of the drawings.", "{names} 猜中了 {score} 的画。"]
game.best.guess: ["Best at guessing: {names} ({score}).", "猜词最好：{names}（{score}）。"]
game.about.draw: [Draw score only. Nobody both drew and guessed the others' drawings., 仅有作画分：没有选手既作画又猜别人的画。]
game.about.guess: [Guess score only. Nobody whose guesses count has guessed these players' drawings., 仅有猜词分：这些选手的画没有被任何计分的猜词者猜过。]
game.about.own:
  - How often each player recognised its own drawing. This is not a ranking of either skill.
  - 各选手认出自己画作的比例。这不是作画或猜词能力的排名。
game.about.none: [No guess counts towards a score., 没有可计分的猜测。]
game.provisional: ["Provisional: some drawings or guesses are missing, and score 0 for now.", 暂定结果：部分画作或猜测缺失，暂按 0 分计。]
game.finish: ["To finish:", 补全命令：]
game.differs: ["Not comparable with the other Draw & Guess boards. They differ in: {what}.", "与其他你画我猜榜单不可比，不同之处：{what}。"]
game.basis: [How it was played, 比赛设置]
game.credit:
  - After the benchmark by 硅星人Pro (周一笑, 王兆洋), with other words and prompts. The scores don't compare with theirs.
  - 玩法源自硅星人Pro（周一笑、王兆洋）的评测，但词表和提示词不同，分数不可与之比较。

game.player: [Player, 选手]
game.reference: [reference, 参照]
game.folder: [drawings only, 仅画作]
game.person: [person, 真人]
game.reference_is:
  - A reference player draws and guesses for comparison. It has no rank, and counts in nobody else's score.
  - 参照选手同样作画和猜词，仅供对比：不参与排名，也不计入他人的分数。
game.folder_is:
  - "“Drawings only” marks drawings that were entered as files. The models guess them, and they have no rank."
  - “仅画作”指以文件形式提交的画作：由模型来猜，不参与排名。
game.anchor_is:
  - Anchors are private words. They count in the scores and are never shown, so that later seasons can use them again.
  - 锚点词是保密的词语：参与计分，但从不公开，以便以后的赛季再次使用。
game.people: [People against the models, 真人与模型]
game.people.about:
  - A person plays only some of the words, has no rank, and changes no model's score. Here each model's scores are on just the words that the person drew, and the drawings that the person guessed.
  - 真人只玩了部分词语，不参与排名，也不影响模型的分数。下表中，模型的分数只计真人画过的词和真人猜过的画。
game.guesser: [guesses only, 仅猜词]
game.letter: [Label, 代号]
game.tier: [Tier, 梯队]
game.total: [Total, 总分]
game.draw: [Draw, 作画分]
game.guess: [Guess, 猜词分]
game.own: [Self, 自猜]
game.all: [All, 合计]
game.share: ["{hits:,} of {of:,}", "{hits:,} / {of:,}"]
game.words: ["{n:word/words}", "{n} 个词"]
game.calls: ["{n:call/calls}", "{n:,} 次调用"]
game.elements: ["{n:element/elements}", "{n} 个元素"]
game.count.words: [Words, 词数]
game.count.drawings: [Valid drawings, 有效画作]
game.count.guesses: [Guesses, 猜测次数]
game.count.fouls: [Fouls, 犯规]
game.count.missing: [Missing, 缺失]
game.define.total:
  - "Tier: a player is in the same tier as that tier's leader unless the 95% interval of the gap between them excludes zero."
  - 梯队：与该梯队第一名的配对差值，其 95% 区间包含零即属同一梯队。
game.define.draw:
  - "Draw: how often the other ranked players guessed this player's drawings correctly. A foul (a drawing that breaks the rules) counts as a wrong guess by each of them."
  - 作画分：其他参赛选手猜中其画作的比例。犯规按全员未猜中计。
game.define.guess:
  - "Guess: how often this player correctly guessed the other ranked players' valid drawings."
  - 猜词分：猜中其他参赛选手有效画作的比例。
game.define.own:
  - "Self: how often this player correctly guessed its own drawings. It is not part of the total."
  - 自猜：猜中自己画作的比例，不计入总分。
game.resampled:
  - Intervals come from 2,000 resamples of the words, or are Wilson intervals if every word had the same result.
  - 区间来自对词语的 2,000 次重抽样；若每个词的结果都相同，则用 Wilson 区间。
game.few_words: ["With this few words, resampled intervals are too narrow.", 词数很少时，重抽样得到的区间会偏窄。]
game.alt: ["Chart: {what}. Its figures are in a table on this page.", "图表：{what}。数据见本页表格。"]
game.marks:
  - Lines are 95% intervals. A hollow mark means that the player is unranked, partial or incomplete.
  - 线段为 95% 区间。空心点表示不排名、部分运行或未完成。

game.versus: [Drawing against guessing, 作画与猜词]
game.versus.note:
  - Above the dashed line a player draws better than it guesses. Upright lines are 95% intervals of Draw.
  - 虚线上方的选手作画强于猜词。竖线为作画分的 95% 区间。
game.corrected: [Ranks corrected for opponents, 校正对手后的名次]
game.corrected.about:
  - A player's guesses on its own drawings don't count, so the best guesser's drawings face weaker guessers than everyone else's do. These are the scores expected if all faced the same guessers and the same drawers.
  - 选手猜自己的画不计分，因此最会猜的选手，其画作面对的猜词者比别人的弱。下表是所有选手面对相同的猜词者和作画者时的预期分数。
game.corrected.rank: [Corrected rank, 校正后名次]
game.corrected.before: [Rank before, 原名次]
game.corrected.note:
  - From a logistic model with an effect for each drawer and each guesser, fitted again to each resample. Fouls still count as misses. Small differences in rank may be due to chance.
  - 来自含作画者效应和猜词者效应的逻辑回归模型，每次重抽样都重新拟合。犯规仍按未猜中计。相近的名次可能出于偶然。
game.zones: [By zone, 各词区表现]
game.zones.note: ["{score} in percent; darker is higher. The tables have counts and intervals.", "{score}（%），颜色越深越高。次数和区间见下表。"]
game.zones.table: ["{score} by zone, as a table", "各词区的{score}（表格）"]
game.zone.regular: [Regular, 常规]
game.zone.action: [Action, 动作]
game.zone.meme: [Meme, 网络梗]
game.zone.ai: [AI, AI 术语]
game.zone.counterintuitive: [Counterintuitive, 反直觉]
game.zone.anchor: [Anchors, 锚点词]
game.zone.unreached: [Not reached, 尚未进行]
game.matrix: [Who understands whom, 谁看得懂谁]
game.matrix.note:
  - Each row is a drawer and each column a guesser. Cells show the percentage of correct guesses on valid drawings, so fouls are left out.
  - 行为作画者，列为猜词者。数字为有效画作的猜中率（%），不含犯规。
game.matrix.corner: [Drawer ↓ Guesser →, 作画者 ↓ 猜词者 →]
game.fouls.about: ["A foul is a drawing that breaks the rules, and it gets no second try. If it breaks several, only the first is counted.", 犯规指画作违反规则，且不能重画。违反多条时只记第一条。]
game.foul.timeout: [Timeout, 超时]
game.foul.truncated: [Truncated, 被截断]
game.foul.invalid: [Invalid SVG, SVG 无效]
game.foul.embedded: [Embedded content, 嵌入内容]
game.foul.text: [Text, 使用文字]
game.foul.blank: [Blank, 空白]
game.foul.lettering: [Lettering, 笔画写字]
game.foul_is.timeout: [The drawing did not arrive within the time limit., 没有在时限内完成作画。]
game.foul_is.truncated: ["The reply hit its token limit, so the drawing was cut off.", 回复达到了 token 上限，画作被截断。]
game.foul_is.invalid: ["The reply had no complete SVG, or one that is broken or too large to draw.", 回复中没有完整的 SVG，或 SVG 有错误、过大而无法绘制。]
game.foul_is.embedded: ["The SVG held a picture or a script, or referred to something outside itself.", SVG 中嵌入了图片或脚本，或引用了文件之外的内容。]
game.foul_is.text: ["The SVG had text in it, and writing is not allowed.", SVG 中有文字，而规则不许写字。]
game.foul_is.blank: [The picture came out empty., 画出来是一片空白。]
game.foul_is.lettering: [The answer was spelled out in strokes., 用笔画写出了答案。]
game.foul.found: ["The check said:", 检查结果：]
game.foul.source: ["What the drawer sent, as text", 作画者提交的内容（文本）]
game.fouls.private: ["{n} on anchors, which are private words and are not shown", "另有 {n} 次在保密的锚点词上，不予显示"]
game.download: [Download the SVG, 下载 SVG]
game.download.about:
  - It has passed the game's checks, and has no scripts, links or animation. The guessers saw the picture here, and your browser may draw the SVG a little differently.
  - 该文件已通过比赛的检查，不含脚本、外部链接和动画。猜词者看到的是本页的图片，浏览器绘制的 SVG 可能略有不同。
game.same_word: ["Everybody's drawings of “{word}”", "所有选手画的“{word}”"]
game.exhibit: ["Drawn by {drawer}; {verdict}", "{drawer} 作画，{verdict}"]
game.uncounted: ["Not counted:", 不计分：]
game.other_misses: [other misses, 其他未猜中]
game.no_guess: ["Late, empty, missing or hidden", 超时、未作答、缺失或已隐藏]
game.published: [Published scores, 已发表的成绩]
game.published.credit:
  - From the first season by 硅星人Pro (周一笑, 王兆洋), on their own 150 words and prompts. These don't compare with the scores above.
  - 来自硅星人Pro（周一笑、王兆洋）的第一季，使用他们自己的 150 个词和提示词，不可与上面的分数比较。

game.cost: [Cost against score, 成本与得分]
game.cost.about: [A player's cost covers its own drawings and its own guesses., 每位选手的成本包括它自己的作画和猜词调用。]
game.cost.all: [Cost of all calls, 全部调用成本]
game.cost.drawing: [Cost per drawing, 每幅画成本]
game.cost.note:
  - A player with no price is not in the charts. ≥ means that the true cost may be higher, because some calls, such as timeouts, reported no token count.
  - 没有价格的选手不在图中。≥ 表示有调用（如超时）未报告用量，实际成本可能更高。
game.drawing: [Drawing, 作画]
game.guessing: [Guessing, 猜词]
game.thinking: [Median thinking tokens, 思考 token 中位数]
game.thinking.axis: [Median thinking tokens per drawing, 每幅画思考 token 中位数]
game.thinking.note: [Only calls that reported their thinking tokens are counted. A dash means that none did., 仅统计报告了该数量的调用；横线表示均未报告。]
game.seconds: [Median seconds, 耗时中位数]
game.seconds.axis: [Median seconds per drawing, 每幅画耗时中位数（秒）]
game.timeouts: [Timeouts, 超时]
game.timeouts.about:
  - A late drawing is a foul, and a late guess a miss. In the medians both count at the time limit.
  - 作画超时算犯规，猜词超时算未猜中；计算耗时中位数时均按时限计。

game.everybody_got: [Everybody got these, 人人猜中]
game.everybody_got.about: [Every guesser whose guess counts got the word., 所有计分的猜词者都猜中了。]
game.nobody_got: [Nobody got these, 无人猜中]
game.nobody_got.about: [No guesser whose guess counts got the word., 没有一位计分的猜词者猜中。]
game.simplest: [The simplest that worked, 最简单的成功之作]
game.simplest.about: [More than half of the guessers got these. Drawings with the fewest SVG elements come first., 过半猜中，按 SVG 元素数从少到多排列。]
game.shown: ["Showing {shown} of {n:,} on public words.", "公开词中共 {n:,} 幅，显示 {shown} 幅。"]
game.picture: ["“{word}”, drawn by {drawer}", "{drawer} 画的“{word}”"]
game.verdict: ["{hits} of {of} guessed it", "{hits} / {of} 猜中"]
game.detail: ["Does detail help?", 画得越细越好猜吗？]
game.detail.about:
  - Valid drawings are split into quartiles by their number of SVG elements. If there are ranked players, only their drawings are used. The groups also differ in their words and drawers, so this does not show that detail causes a difference.
  - 有效画作按 SVG 元素数的四分位分组（有参赛选手作画时只统计他们）。各组的词语和作画者也不同，不能据此推断因果。
game.detail.elements: [SVG elements, SVG 元素数]
game.detail.rate: [Hit rate, 猜中率]

game.hardest: ["Words, hardest first", 词语：从难到易]
game.hardest.about:
  - How often each word's valid drawings were guessed correctly, and its most common wrong guesses. If a wrong guess should count, add it to the word's synonyms. The scores are then updated without calling any model.
  - 每个词的有效画作被猜中的次数，以及最常见的错误猜测。合理的猜测可加入同义词；修改后重新计分，无需再调用模型。
game.private:
  - Anchors are private words, which are scored but never shown. A guess that would give one away is shown as […].
  - 锚点词是保密的词语，参与计分，但从不公开。会泄露锚点词的猜测显示为 […]。
game.unguessed: [no counted guess, 无计分猜测]
game.word.hits: ["{hits} of {of} counted guesses on its valid drawings were correct.", "有效画作的 {of} 次计分猜测中，猜中 {hits} 次。"]
game.word.counted: ["The drawer's own guess doesn't count, nor a reference player's.", 作画者本人和参照选手的猜测不计分。]
game.synonyms: ["Also accepted:", 同样算对：]
game.fouled: ["Foul: {foul}", "犯规：{foul}"]
game.undrawn: [Not drawn yet, 尚未作画]
game.itself: [the drawer, 作画者]
game.outcome.hit: [hit, 猜中]
game.outcome.miss: [miss, 未猜中]
game.outcome.timeout: [timed out, 超时]
game.outcome.no_answer: [no answer, 未作答]
game.outcome.missing: [missing, 缺失]
game.wrong: [Wrong guesses, 错误猜测]
game.wrong.guess: [Guess, 猜测]
game.wrong.count: [Times, 次数]
game.wrong.guessers: [Guessers, 猜词者数]
game.wrong.drawers: [Drawers, 作画者数]

game.play.noscript: [The quiz needs JavaScript., 猜词游戏需要 JavaScript。]
game.play.alt: [The drawing to guess, 待猜的画]
game.play.ask: ["What is this?", 画的是什么？]
game.play.rules.en:
  - One answer, in English. As for the models, it must be the word or a listed synonym; case and punctuation don't matter.
  - 请用英文作答，只有一次机会。规则与模型相同：须与词语或其同义词一致，不计大小写和标点。
game.play.rules.zh:
  - One answer, in Chinese. As for the models, it must be the word or a listed synonym; punctuation doesn't matter.
  - 请用中文作答，只有一次机会。规则与模型相同：须与词语或其同义词一致，不计标点。
game.play.guess: [Guess, 提交]
game.play.give_up: [Give up, 放弃]
game.play.right: [You got it, 猜中了]
game.play.wrong: [Not this time, 没猜中]
game.play.word: ["The word:", 答案：]
game.play.yours: ["You said:", 你的回答：]
game.play.drawer: ["Drawn by:", 作画者：]
game.play.next: [Next drawing, 下一幅]
game.play.models: [What the models said, 模型怎么猜]
game.play.blank: [Type a word first. An empty answer costs you nothing., 请先输入一个词，空白的回答不会扣分。]
game.play.language.en: ["The words are in English. This reminder is free: answer again.", 词语是英文的，请用英文作答。这次提醒不扣分。]
game.play.language.zh: ["The words are in Chinese. This reminder is free: answer again.", 词语是中文的，请用中文作答。这次提醒不扣分。]
game.play.loading: [Loading the drawing…, 正在加载画作…]
game.play.unloaded: [The drawing could not be loaded., 画作加载失败。]
game.play.retry: [Try again, 重试]
game.play.past: ["Your finished rounds: {{scores}}.", "你已完成的各轮：{{scores}}。"]
game.play.afresh: [New player, 换人重新开始]
game.play.afresh_asks: ["This forgets the scores, and the words that were seen. Go on?", 这会清除成绩和见过的词。继续吗？]
game.play.progress: ["Drawing {{n}} of {{of}}", "第 {{n}} 幅，共 {{of}} 幅"]
game.play.finish: [See your result, 查看成绩]
game.play.tally:
  - "You: {{yours}} of {{rounds}}. Models on the same drawings: {{theirs}} of {{guesses}}."
  - "你猜中 {{yours}} / {{rounds}}。模型在同样的画上猜中 {{theirs}} / {{guesses}}。"
game.play.result: ["You got {{hits}} of {{of}}", "你猜中了 {{hits}} / {{of}}"]
game.play.share: ["{{hits}} of {{of}}", "{{hits}} / {{of}}"]
game.play.its_score: [Its score, 它的成绩]
game.play.your_score: [Yours on the same drawings, 你在同样的画上]
game.play.counted: [No model is scored on its own drawings., 模型猜自己的画不计分。]
game.play.to_share: [Your result, 你的成绩]
game.play.copy: [Copy the result, 复制成绩]
game.play.copied: [Copied., 已复制。]
game.play.select: [The result is selected. Copy it with your keyboard., 已选中成绩，请手动复制。]
game.play.again: [Play again, 再玩一轮]
game.play.left: ["Words that you haven't seen: {{n}}.", "你还有 {{n}} 个词没见过。"]
game.play.all_seen: ["You have seen every word, so another round is practice, and has no score.", 所有的词你都见过了，再玩只是练习，不计成绩。]
game.play.practice: ["Practice: you have seen these words, so there is no score.", 练习：这些词你都见过，不计成绩。]

game.anchors: [Across seasons, 跨赛季对比]
game.anchors.about:
  - This compares seasons of Draw & Guess on the private words (anchors) that they share.
  - 在共有的保密锚点词上，对比你画我猜的各个赛季。
game.anchors.pair: ["{first} and {second}", "{first} 与 {second}"]
game.anchors.count:
  - They share {n:anchor/anchors}. Each season has its own opponents, so a score can move while the player stays the same.
  - 两个赛季共有 {n} 个锚点词。各赛季的对手不同，即使选手不变，分数也可能变化。
game.anchors.rules: ["Their rules differ too: {what}.", "两个赛季的规则也有不同：{what}。"]
game.anchors.amended: ["The synonyms differ for {n:anchor/anchors}.", "有 {n} 个锚点词的同义词不同。"]

game.absent.versus: [This needs two players who both drew and guessed., 需要至少两位既作画又猜词的选手。]
game.absent.corrected:
  - Too few ranked players both drew and guessed to tell a drawer's effect from a guesser's.
  - 既作画又猜词的参赛选手太少，无法区分作画者效应和猜词者效应。
game.absent.zones: [This needs scores in at least two zones., 需要至少两个词区的分数。]
game.absent.matrix: [This needs guesses between more than one pair of players., 需要不止一对选手之间的猜测。]
game.absent.fouls: [There were no fouls., 没有犯规。]
game.absent.cost: ["Costs are unknown: no player has both a price and reported usage.", 成本未知：没有选手同时具有价格和用量记录。]
game.absent.thinking: [No call reported thinking tokens., 没有调用报告思考 token 数。]
game.absent.calls: [No call was recorded., 没有调用记录。]
game.absent.gallery: [No drawing of a public word qualifies., 公开词中没有符合条件的画作。]
game.absent.detail: [This needs valid drawings of different sizes., 需要元素数不同的有效画作。]
game.absent.words: [There are no public words to show., 没有可公开的词语。]
game.absent.play: [There is no valid drawing of a public word to guess., 没有可供猜测的公开词有效画作。]
game.absent.anchors: [They share no anchors., 两个赛季没有共同的锚点词。]
