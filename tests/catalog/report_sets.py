"""The benchmarks that model reports quote, in small, with the oddities of their real files."""

from eyechart.tasks.charxiv import INSTRUCTIONS
from eyechart.tasks.mmmu_pro import DISCIPLINE_OF
from tests.catalog.choice_sets import LETTER_SENTENCE
from tests.catalog.copies import Case, Published, b64, img, lettered, listing, photo

PHRASE = "Answer the question using a single word or phrase."


def shards(name, count, cases):
    size = -(-len(cases) // count)
    parts = (cases[n * size : (n + 1) * size] for n in range(count))
    return {f"{name}-{n:05}-of-{count:05}.parquet": own for n, own in enumerate(parts)}


def chartqa():
    rows = [
        ("100", "104", "correct"),
        ("100", "106", "wrong"),
        ("62", "62%", "correct"),
        ("1234", "The total is **1,234** people.", "correct"),
        ("0", "0.0", "correct"),
        ("[2014, 2016]", "2014", "wrong"),
        ("Peru", "peru", "correct"),
        ("Peru", "Peru or Chile", "wrong"),
    ]
    cases = []
    for n, (answer, reply, outcome) in enumerate(rows):
        image, kind = photo(n // 2, "png"), ("human", "augmented")[n // 4]
        row = {"question": f"Q{n}: What is the total?", "answer": answer}
        kit = row | {"index": n + 1, "split": f"test_{kind}", "image": b64(image)}
        row |= {"type": f"{kind}_test", "image": img(image)}
        cases.append(Case(n, row, [image, f"{row['question']}\n{PHRASE}"], reply, outcome, kit))
    return Published(
        "chartqa",
        "lmms-lab-encoder/ChartQA",
        "9e63b7df1592a1c2158e735cc1725454aef0d6d9",
        2500,
        shards("data/test", 1, cases),
        {"score": 5 / 8, "authors_score": 2 / 8, "human_test": 3 / 4, "augmented_test": 2 / 4},
    )


def docvqa(task="docvqa"):
    rows = [
        (["j. smith", "J. Smith"], "J.  SMITH", "correct"),
        (["0.24"], "0.26", "partial"),
        (["ab"], "ax", "partial"),
        (["San Diego"], "The office that sent it is in San Diego.", "correct"),
        (["San Diego"], "Boston", "wrong"),
        (["1975"], "I can't tell.", "no_answer"),
    ]
    cases = []
    for n, (answers, reply, outcome) in enumerate(rows):
        image, text = photo(n, "png"), f"Q{n}: Where is the office that sent it?"
        kit = {"index": 700 + n, "question": text, "answer": answers, "image": b64(image)}
        row = {"questionId": str(700 + n), "question": text, "answers": answers, "ocr": "secret"}
        row |= {"question_types": ["form"] * (n < 2), "docId": n // 2, "image": img(image)}
        cases.append(Case(700 + n, row, [image, f"{text}\n{PHRASE}"], reply, outcome, kit))
    folder, count = ("DocVQA", 6) if task == "docvqa" else ("InfographicVQA", 3)
    return Published(
        task,
        "lmms-lab-encoder/DocVQA",
        "539088ef8a8ada01ac8e2e6d4e372586748a265e",
        5349 if task == "docvqa" else 2801,
        shards(f"{folder}/validation", count, cases) | {f"{folder}/test-0.parquet": b"no answers"},
        {"score": 3.25 / 6, "authors_score": 2.25 / 6, "accuracy": 2 / 6},
    )


def textvqa():
    replies = ["Stop.", "stop sign", "two", "**Dont**", "It says stop.", "go"]
    answers = ["stop"] * 4 + ["stop sign"] * 3 + ["2"] * 2 + ["don't"]
    outcomes = ["correct", "partial", "partial", "partial", "correct", "wrong"]
    cases = []
    for n, (reply, outcome) in enumerate(zip(replies, outcomes, strict=True)):
        image, text = photo(n), f"Q{n}: what does the sign say?"
        row = {"question_id": n + 9, "image_id": f"{n}b", "question": text, "answers": answers}
        kit = {"index": n + 9, "question": text, "answer": answers, "image": b64(image)}
        row |= {"image": img(image), "ocr_tokens": ["STOP"]}
        cases.append(Case(n + 9, row, [image, f"{text}\n{PHRASE}"], reply, outcome, kit))
    return Published(
        "textvqa",
        "lmms-lab-encoder/textvqa",
        "9c0699cd19768ac5ab97568f6b3cbac4c0062884",
        5000,
        shards("data/validation", 3, cases),
        {"score": (1 + 0.9 + 0.6 + 0.3 + 1) / 6, "authors_score": (1 + 0.9 + 0.6) / 6},
    )


def charxiv():
    rules = ["\n    * ".join(map(str.strip, each.splitlines())) for each in INSTRUCTIONS]
    rows = [
        (1, "Ours-S", rules[0], "**Ours-S**", "correct"),
        (2, "converge", rules[1], "They move closer together.", "correct"),
        (3, "0.01", rules[2], "0.012", "wrong"),
        (4, "3", "Your final answer must be an exact integer.", "3", "correct"),
        (4, "0.50", "Your final answer must be a number with 2 decimal places.", "0.5", "correct"),
    ]
    cases = []
    for n, (kind, answer, rule, reply, outcome) in enumerate(rows):
        image, text = photo(n), f"Q{n}: What do the curves do?"
        sent = f"{text}\n    * {rule}\n    "
        row = {"reasoning_q": text, "reasoning_a": answer, "reasoning_a_type": kind}
        row |= {"reasoning_q_source": 3, "category": "cs", "image": img(image)}
        kit = {"index": n, "question": sent, "answer": answer, "inst_category": kind}
        cases.append(Case(n, row, [image, sent], reply, outcome, kit | {"image": b64(image)}))
    return Published(
        "charxiv",
        "princeton-nlp/CharXiv",
        "f441eb632fc62f6f777830a0f47619e6e86459b0",
        1000,
        {"val.parquet": cases, "test.parquet": b"no answers"},
        {"score": 4 / 5, "judged": 2, "general number": 1},
        judge_passes=("closer together",),
    )


def mathvista():
    whole, tenths = "Hint: Give an integer.", "Hint: Give a number with one decimal place."
    rows = [
        ("Hint: Give a letter.", ["30°", "45°"], "45°", "The angle is 45°, so (B).", "correct"),
        ("Hint: Give a letter.", ["B", "A", "C"], "A", "(B)", "correct"),
        ("Hint: Give a letter.", ["9", "18", "18"], "18", "C", "correct"),
        ("Hint: Give a letter.", ["97", "102"], "97", "I get 92.5.", "no_answer"),
        (whole, None, "2", "2.9", "wrong"),
        (tenths, None, "3.5", r"So $x = \boxed{2\sqrt{3}}$.", "correct"),
        (tenths, None, "1.2", "The spring is compressed by 1.23 cm.", "correct"),
        ("Hint: Give a list.", None, "[2014, 2016]", "[2014, 2016]", "correct"),
        (whole, None, "7", "8", "wrong"),
    ]
    cases = []
    for n, (hint, options, answer, reply, outcome) in enumerate(rows, 1):
        image, text = photo(n), f"{hint}\nQuestion: Q{n}: How far is the spring compressed?"
        text += f"\nChoices:{listing(options)}" if options else ""
        # The column may have the options in another order than the query.
        row = {"pid": str(n), "question": "?", "query": text, "choices": options and options[::-1]}
        row |= {"answer": answer, "image": f"images/{n}.jpg", "decoded_image": img(image)}
        row["metadata"] = {"task": "geometry", "skills": ["algebra"]}
        kit = {"index": n, "question": text, "choices": options, "answer": answer}
        kit |= {"task": "geometry", "image": b64(image)}
        cases.append(Case(n, row, [image, text], reply, outcome, kit))
    return Published(
        "mathvista",
        "AI4Math/MathVista",
        "2b6ad69445fbb5695c9b165475e8decdbeb97747",
        1000,
        {
            "data/testmini-00000-of-00001-725687bf7a18d64b.parquet": cases,
            "data/test-0.parquet": b"",
        },
        {"score": 6 / 9, "authors_score": 8 / 9, "geometry": 6 / 9},
    )


def mathvision(split="test"):
    lead = (
        'Please solve the problem step by step and put your answer in one "\\boxed{}". If it is a '
        'multiple choice question, only one letter is allowed in the "\\boxed{}".\n'
    )
    areas = [rf"${n} \mathrm{{~cm}}^{{2}}$" for n in range(41, 46)]
    rows = [
        ([], "6", r"\boxed{6}", "correct"),
        (list("ABCDE"), "D", r"\boxed{\text{(D)}}", "correct"),
        (areas, "E", r"So it is \(\boxed{45 \mathrm{~cm}^2}\).", "correct"),
        ([], r"$\frac{\sqrt{6}}{6}$", r"\boxed{\frac{1}{\sqrt{6}}}", "correct"),
        ([], "\frac{36}{13}", r"\boxed{2.77}", "correct"),
        ([], r"\frac{1}{1000}", r"\boxed{\frac{1}{2000}}", "wrong"),
    ]
    cases = []
    for n, (options, answer, reply, outcome) in enumerate(rows, 1):
        image, text = photo(n), f"Q{n}: How large is it?\n<image1>"
        row = {"id": str(n), "question": text, "options": options, "answer": answer, "level": 2}
        row |= {"subject": "counting", "solution": "secret", "decoded_image": img(image)}
        sent = f"{lead}{text}{listing(options) * (options == areas)}\n"
        kit = {"index": n, "question": text, "choices": options, "answer": answer}
        kit |= {"category": "counting", "image": b64(image)}
        cases.append(Case(n, row | {"image": f"{n}.jpg"}, [image, sent], reply, outcome, kit))
    return Published(
        "mathvision",
        "MathLLMs/MathVision",
        "2837ddb3f13abaf6b3997c12d80753e5470bd46a",
        3040 if split == "test" else 304,
        {f"data/{split}-00000-of-00001-3532b8d3f1b4047a.parquet": cases},
        {"score": 5 / 6, "authors_score": 5 / 6},
        {} if split == "test" else {"split": split},
    )


def mmmu():
    first, second, unnamed = photo(1), photo(2, "png"), photo(3)

    def case(subject, number, options, answer, reply, outcome):
        id = f"validation_{subject}_{number}"
        text = f"<image 1> What is shown in {id}?"
        images = [first, second] if "<image 2>" in options else [first]
        kind = "multiple-choice" if options else "open"
        row = {"id": id, "question": text, "answer": answer, "question_type": kind}
        kit = row | lettered(options) | {"index": id, "image": str(list(map(b64, images)))}
        row |= {"options": str(options), "explanation": "secret", "image_1": img(first)}
        row |= {"image_2": img(second if images[1:] else unnamed), "image_3": None}
        ending = f"\n{listing(options)}\n\n\n{LETTER_SENTENCE}" if options else f"\n\n{PHRASE}"
        return Case(id, row, [*images, text + ending], reply, outcome, kit)

    cases = {name: [case(name, 1, ["x", "y"], "B", "B", "correct")] for name in DISCIPLINE_OF}
    cases["Math"] += [
        case("Math", 2, ["<image 2>", "<image 9>"], "A", "**A**", "correct"),
        case("Math", 3, [], "['24/7', '3.429']", "It is 3.43.", "correct"),
        case("Math", 4, [], "5", "The answer is 4 or 5", "no_answer"),
    ]
    return Published(
        "mmmu",
        "MMMU/MMMU",
        "171b0ef74cd1704464e6940860968009d8cdd59a",
        900,
        {f"{name}/validation-00000-of-00001.parquet": cases[name] for name in sorted(cases)}
        | {"Math/dev-00000-of-00001.parquet": b"other rows"},
        {"score": 32 / 33, "authors_score": 32 / 33, "Math": 3 / 4, "Business": 1},
    )


def zerobench(split="zerobench"):
    ending = "\n\n\nLet's think step by step and give the final answer in curly braces, like this: "
    rows = [
        ("7.35", "Add {2} tins. {7.35}", "correct"),
        ("7.35", "{ 7.350 }", "correct"),
        ("Zanzibar", "So the answer is Zanzibar.", "correct"),
        ("2", r"{\frac{1}{2}}", "wrong"),
        ("7", "{17}", "wrong"),
    ]
    cases = []
    for n, (answer, reply, outcome) in enumerate(rows, 1):
        id = n if split == "zerobench" else f"{1 + (n > 3)}_{n}"
        images, text = [photo(n), photo(n + 9)][: 1 + n % 2], f"Q{n}: What do the tins cost?"
        row = {"question_id": str(id), "question_text": text, "question_answer": answer}
        row |= {"question_images_decoded": list(map(img, images)), "question_images": ["a.png"]}
        kit = {"index": id, "question": text, "answers": answer}
        kit["image"] = str(list(map(b64, images)))
        cases.append(
            Case(id, row, [f"{text}{ending}{{final answer}}", *images], reply, outcome, kit)
        )
    is_main = split == "zerobench"
    return Published(
        "zerobench",
        "jonathan-roberts1/zerobench",
        "13c35e521f939be69e6bbfbfeb6fb8a80d1179e5",
        100 if is_main else 334,
        shards(f"data/{split}", 1, cases),
        {"score": 3 / 5, "authors_score": 2 / 5, "pass@1": None} if is_main else {"score": 1 / 2},
        {} if is_main else {"split": "subquestions"},
    )


def ai2d():
    labels = ["c", "A", "d", "b"]
    rows = [
        (labels, "2", "C", "correct"),
        (labels, "0", "A. c", "correct"),
        (labels, "2", "c", "no_answer"),
        (["3", "2", "1", "0"], "1", "The answer is B.", "correct"),
    ]
    cases = []
    for n, (options, answer, reply, outcome) in enumerate(rows):
        image, text = photo(n // 2, "png"), f"Q{n}: Which label marks the root?"
        row = {"question": text, "options": options, "answer": answer, "image": img(image)}
        kit = {"index": n, "question": text, **lettered(options), "answer": "ABCD"[int(answer)]}
        sent = [image, f"{text}{listing(options, '{}. ')}\n{LETTER_SENTENCE}"]
        cases.append(Case(n, row, sent, reply, outcome, kit | {"image": b64(image)}))
    return Published(
        "ai2d",
        "lmms-lab-encoder/ai2d",
        "c83a9b9692933aff8349157c88a413df9d02c4e5",
        3088,
        shards("data/test", 2, cases),
        {"score": 3 / 4, "authors_score": 3 / 4},
    )


def mmbench():
    rows = [
        (7, ["Winter", "Summer"], "A", "nan", "A", "correct"),
        (8, ["None", "One", "Two"], "A", "Count them.", "A. None", "correct"),
        (1_000_007, ["Summer", "Winter"], "B", "nan", "Winter", "correct"),
        (1_000_008, ["One", "Two", "None"], "C", "Count them.", "C", "correct"),
        (2_000_008, ["Two", "None", "One"], "B", "Count them.", "A", "wrong"),
    ]
    cases = []
    for index, options, answer, hint, reply, outcome in rows:
        image, text = photo(index % 10), f"Q{index % 10}: Which is shown?"
        row = {"index": index, "question": text, "hint": hint, "answer": answer}
        row |= {"category": "image_scene", "L2-category": "coarse_perception"}
        kit = row | lettered(options) | {"image": b64(image) if index < 10 else index % 10}
        row |= dict.fromkeys("ABCD", "nan") | lettered(options) | {"image": img(image)}
        sent = f"Hint: {hint}\n" * (hint != "nan") + f"Question: {text}\nOptions:"
        sent += listing(options, "{}. ")
        sent += "\nPlease select the correct answer from the options above. \n"
        cases.append(Case(index, row, [image, sent], reply, outcome, kit))
    return Published(
        "mmbench",
        "lmms-lab-encoder/MMBench",
        "56ba1af8954932c4804bd3f522e05ed96e63b654",
        4329,
        {"en/dev-00000-of-00001.parquet": sorted(cases, key=lambda case: case.id % 10)},
        {"score": 1 / 2, "authors_score": 1 / 2, "accuracy": 4 / 5},
    )


REPORT_SETS = {
    make.__name__: make()
    for make in (chartqa, docvqa, textvqa, charxiv, mathvista, mathvision, mmmu, zerobench, ai2d)
} | {
    "infovqa": docvqa("infovqa"),
    "mathvision_mini": mathvision("testmini"),
    "mmbench": mmbench(),
    "zerobench_subquestions": zerobench("zerobench_subquestions"),
}
