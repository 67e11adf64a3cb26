import pytest

from core.knowledge import word_index
from core.knowledge.models import KnowledgeBase
from core.knowledge.search import search
from core.knowledge.verdict import judge
from tests.knowledge.bases import PAGES, Base
from tests.support.chats import Chat


def verdict(question, *history, slugs=("help",)):
    found = judge(search(list(KnowledgeBase.objects.filter(slug__in=slugs)), question, history))
    return found.kind, [hit.label for hit in found.hits]


def test_earlier_messages_settle_a_follow_up_but_not_a_new_subject(base):
    base.add(PAGES)

    assert base.found("How long does it take?", history=["I want a refund", "ok"])[0] == "returns"
    assert base.found("How long does it take?", history=["What does delivery cost?"])[0] == "shipping"
    assert (
        base.found("PayPal?", history=["refund", "Can I send it back?", "refund in 30 days"])[0] == "payment"
    )


def test_chinese_accents_and_word_forms(base):
    base.add(
        [
            {"id": "退货", "text": "签收后七天内可以退货，支持iPhone15。"},
            {"id": "运费", "text": "订单满九十九元包邮，发货很快。"},
            {"id": "café", "text": "The café ships orders."},
        ]
    )

    asked = [
        ("怎么退货？", "退货"),
        ("包邮吗", "运费"),
        ("ＩＰＨＯＮＥ15", "退货"),
        ("CAFE shipping", "café"),
    ]
    for query, wanted in asked:
        assert base.found(query)[0] == wanted


@pytest.mark.parametrize(
    "query", ['"visa', "visa OR NEAR(", "visa' & !x:*", "visa " + "x" * 5000, "visa \\ %s 🙂"]
)
def test_a_query_is_only_text(base, query):
    base.add(PAGES)

    assert base.found(query) == ["payment"]


def test_common_words_still_find_passages_that_have_them_all(base, monkeypatch):
    monkeypatch.setattr(word_index, "MAX_POSTINGS", 3)
    base.add([{"id": f"{word}{n}", "text": f"{word} {n}"} for word in ("red", "kettle") for n in range(45)])
    base.add({"id": "both", "text": "red kettle"})

    assert base.found("red kettle")[0] == "both"


def test_bases_are_kept_apart_and_can_be_searched_together(site, base):
    base.add(PAGES)
    Base(site, "staff").add({"title": "Discount", "text": "Staff get a discount of ten percent."})

    assert base.found("staff discount") == []
    assert verdict("Is there a staff discount?", slugs=["help", "staff"]) == ("answer", ["Discount"])


def test_the_verdict_by_words_alone(base):
    base.add(PAGES)

    assert verdict("Do you accept PayPal?") == ("answer", ["Payment"])
    assert verdict("How many days?") == ("offer", ["Shipping", "Returns"])
    assert verdict("Are you hiring?") == ("nothing", [])
    assert verdict("thanks", "Do you accept PayPal?") == ("nothing", [])


def test_the_shop_example_answers_with_the_built_in_model(site, embeddings):
    site.examples()
    Base(site, "shop-help").settled()

    def shop(*messages):
        return verdict(*messages, slugs=["shop-help"])

    assert shop("When will I get my money back?") == ("answer", ["Refunds"])
    assert shop("How much does postage cost?", "I'd like two hoodies") == ("answer", ["Shipping costs"])
    assert shop("Who is the president of France?", "Do you ship abroad?") == ("nothing", [])

    def labels_and_sources(message):
        chat = Chat(site, "shop").say(message)
        return chat.labels, [source["document"] for source in chat.turn["sources"]]

    assert labels_and_sources("Do you ship to Canada?")[1] == ["shipping"]
    assert labels_and_sources("Can I buy a hoodie for my son?") == (["small", "medium", "large"], [])
    assert "small" not in labels_and_sources("Can I return a hoodie?")[0]
