serve.tab.draw: [You draw, 我来画]
serve.tab.guess: [You guess, 我来猜]
serve.draw: ["Draw:", 请画：]
serve.canvas: ["Your drawing. Use a mouse, a pen or a finger.", 画布：可用鼠标、触控笔或手指作画。]
serve.drawn: [Your drawing as the models see it, 模型看到的你的画]
serve.colour: [Colour, 颜色]
serve.width: [Thickness, 粗细]
serve.send: [Let the models guess, 让模型来猜]
serve.undo: [Undo, 撤销]
serve.skip: [Another word, 换一个词]
serve.rules:
  - No letters or numbers. The models see only the picture, and each gets one guess. You won't be asked to guess a word that you have seen here.
  - 不许写字或数字。模型只看得到画，每个模型只猜一次。在这里见过的词不会再让你猜。
serve.next_word: [Next word, 下一个词]
serve.no_words:
  - There are no more words for you to draw. Add some to the word list that the season's file names.
  - 没有可画的词了。请在赛季文件指定的词表中添加新词。
serve.more: [Look again, 重新查找]
serve.clear: [Clear, 清空]
serve.earlier: [Your earlier drawings, 你之前的画]
serve.skip_asks: ["You won't get this word again, and what you have drawn will be lost. Go on?", 这个词不会再出现，已画的内容也会丢失。继续吗？]
serve.stale: ["That was not counted, since the turn was finished in another tab. This is where the game is now.", 这一回合已在另一个标签页完成，本次提交未计入。现在显示的是最新进度。]
serve.all_white: ["The picture is blank, so it was not sent. You still have the word.", 画面是空白的，没有提交。这个词仍然可以画。]
serve.no_drawings:
  - There is no drawing of a word that you haven't seen. The models' drawings come from eyechart season play.
  - 没有你还没见过的词的画作。模型的画作由 eyechart season play 生成。
serve.lacking: ["Guesses missing on your drawings: {{n}}.", "你的画还缺 {{n}} 次猜测。"]
serve.ask_again: [Ask for them, 补问]
serve.standing: [You and the models, 你和模型]
serve.standing.about:
  - Draw is how often the ranked models guessed a player's drawings, and Guess how often the player guessed the others'. Each model is scored on just the words that you drew and the drawings that you guessed. A guess that failed counts as a miss, and one that is awaited does not count yet.
  - 作画分是参赛模型猜中该选手画作的次数，猜词分是该选手猜中别人画作的次数。模型的分数只计你画过的词和你猜过的画。失败的猜测按未猜中计，仍在等待的暂不计入。
serve.too_fast: [That is too many drawings in a minute. Wait a little and send it again., 一分钟内提交得太多了，请稍后再试。]
serve.too_large: [The drawing is too large. Undo some strokes and send it again., 画作太大了，请撤销一些笔画后再提交。]
serve.bad: [The server could not read that., 服务端无法读取这次提交。]
serve.broken: [That could not be drawn or saved. The terminal says why., 绘制或保存失败，原因见终端。]
serve.gone:
  - The server has stopped. If it was started again, open the new address that it printed. Your turns are saved, and so are the strokes that you made before it stopped.
  - 服务端已停止。若已重新启动，请打开它新给出的地址。你的记录和停止前画下的笔画都已保存。
game.outcome.waiting: [thinking…, 正在想…]
game.outcome.failed: [the call failed, 调用失败]
game.outcome.unaffordable: ["not asked: the budget is spent", 预算已用完，未提问]
serve.black: [Black, 黑色]
serve.grey: [Grey, 灰色]
serve.red: [Red, 红色]
serve.orange: [Orange, 橙色]
serve.yellow: [Yellow, 黄色]
serve.green: [Green, 绿色]
serve.sky: [Light blue, 浅蓝色]
serve.blue: [Blue, 蓝色]
serve.purple: [Purple, 紫色]
serve.pink: [Pink, 粉色]
serve.brown: [Brown, 棕色]
serve.white: [White, 白色]
