import pytest

from chunkwright.review.generation import wording

ENGLISH = "Unused tickets are refunded in full if they are returned to the pier office within ten days."
CHINESE = "未使用的船票，自购买之日起十日内可以在码头售票处办理全额退款。"
FRENCH = "Les billets non utilisés sont remboursés au guichet dans les dix jours qui suivent leur achat. " * 2


@pytest.mark.parametrize(
    "question",
    [
        "According to the text, when is rent due?",
        "What does this table show?",
        "What are the fees mentioned above?",
        "Which fees are listed?",
        "Which of the following is refunded?",
        "What do the authors propose?",
        "What is shown in Table 3?",
        "When did he resign?",
        "How much does it cost?",
        "What is its revenue?",
        "Why were they dismissed in 2019?",
        "本文的主要观点是什么？",
        "上述费用由谁承担？",
        "根据材料，退款期限是多久？",
        "该公司去年的收入是多少？",
        "这张表说明了什么？",
        "违反本法会怎样？",
        "劳动法第七十七条有什么规定？",
        "他什么时候辞职的？",
        "表中哪一年的收入最高？",
    ],
)
def test_a_question_that_needs_its_passage_is_told(question):
    assert wording.leans_on_passage(question)


@pytest.mark.parametrize(
    "question",
    [
        "How long does it take to get a refund?",
        "Can tenants sublet their flat?",
        "Who is the author of the Alder Ferry handbook?",
        "What does IT support cost?",
        "Is rent due on the following day if banks are shut?",
        "How do I change the font in the text editor?",
        "What help is there for those who cannot swim?",
        "公司拖欠工资，我应该找谁？",
        "船票丢了该怎么办？",
        "日本法律允许转租吗？",
        "基本条件有哪些？",
        "其他股东可以优先购买吗？",
        "文本文件能上传吗？",
        "申请材料要交给谁？",
        "房东扣了押金，这合法吗？",
    ],
)
def test_a_question_that_stands_alone_is_kept(question):
    assert wording.is_question(question)
    assert not wording.leans_on_passage(question)


@pytest.mark.parametrize(
    ("question", "passage", "copied"),
    [
        ("Are unused tickets refunded in full if they are returned to the pier office?", ENGLISH, True),
        ("Within ten days?", ENGLISH, True),
        ("How long do I have to bring a ticket back to the pier office?", ENGLISH, False),
        ("未使用的船票自购买之日起几日内可以在码头售票处办理退款？", CHINESE, True),
        ("未使用的船票最晚几天能退钱？", CHINESE, False),
    ],
)
def test_copying(question, passage, copied):
    assert wording.copies(question, passage) is copied


@pytest.mark.parametrize(
    ("question", "passage", "same"),
    [
        ("When are tickets refunded?", CHINESE, False),
        ("船票何时退款？", ENGLISH, False),
        ("Kubernetes 的船票何时退款？", CHINESE, True),
        ("When are tickets refunded?", FRENCH, False),
        ("Quand peut-on se faire rembourser ?", FRENCH, True),
        ("船票何时退款？", "未使用の乗船券は十日以内に払い戻しができます。", False),
    ],
)
def test_language(question, passage, same):
    assert wording.is_in_language_of(question, passage, is_prose=True) is same


def test_a_repeat_differs_only_in_case_or_punctuation_and_another_year_is_none():
    earlier = ["What was the ferry's revenue in 2019?"]
    assert wording.repeats("what was the Ferry’s revenue in 2019", earlier)
    assert not wording.repeats("What was the ferry's revenue in 2020?", earlier)
