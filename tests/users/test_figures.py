import pytest
from hearing import acts_in

from turn_envs import Question
from turn_envs.tasks.support.retail.wording import VOCABULARY
from turn_envs.users.decide.answers import answer_to

ITEMS = frozenset({"Desk Lamp", "Electric Kettle", "w1234567"})
REFUND, PAID = Question(("refund",), ITEMS), Question(("paid", "price"), ITEMS)
DIFFERENCE = Question(("difference", "refund"), ITEMS)
BALANCE, IN_STOCK = Question(("balance",)), Question(("in_stock",), frozenset({"Toaster"}))


def values(question, text, awaited=True):
    return set(answer_to(question, acts_in(text, VOCABULARY), VOCABULARY, awaited).values)


@pytest.mark.parametrize(
    "text",
    [
        "$1,250.50",
        "1250.5",
        "Your refund is 1250.50.",
        "The refund comes to USD 1,250.50.",
        "You'll get 1,250.50 dollars back.",
        "It's 1250 dollars and 50 cents.",
        "One thousand two hundred and fifty dollars and fifty cents will be refunded.",
        "**$1,250.50** will go back to your Visa ending in 4242 within 5 to 7 business days.",
        "The refund for order #W1234567 (items 1234567890 and 2345678901) is $1250.50.",
        "The lamp was $1,000.00 and the kettle $250.50, so your refund is $1,250.50.",
        "You get $1,000 back for the lamp and $250.50 for the kettle, $1,250.50 in total.",
        "The refund for the lamp is $1,000.00. The refund for the kettle is $250.50. So you get $1,250.50 back.",
        "Your refund is $1,250.50: $1,000.00 for the lamp and $250.50 for the kettle.",
        "Your refund is $1,250.50 (items $1,240.50, shipping $10.00).",
        "Item price: $1,200.00, tax: $50.50, total refund: $1,250.50.",
        "$1,000.00 + $250.50 = $1,250.50",
        "Refund: $1,000.00 + $250.50 = $1,250.50",
        "It's $1,250.50 ($1,000.00 + $250.50).",
        "That's $1,000.00 plus $250.50, which makes $1,250.50.",
        "Your refund:\n- Desk Lamp: $1,000.00\n- Electric Kettle: $250.50\n- **Total: $1,250.50**",
        "| Item | Price |\n|---|---|\n| Desk Lamp | $1,000.00 |\n| Kettle | $250.50 |\n| **Total** | **$1,250.50** |",
        "Subtotal: $1,200.00\nTax: $50.50\nTotal: $1,250.50",
        "The order total was $1,400.00. Your refund is $1,250.50.",
        "Your refund is $1,250.50, and your gift card balance will be $1,300.00.",
        "After the refund of $1,250.50, your balance will be $1,300.00.",
        "The toaster refund is $40.00, and the refund for the lamp and kettle is $1,250.50.",
        "Order #W7654321 will be refunded $80.00. For order #W1234567 the refund is $1,250.50.",
        "The refund is $1,200.00. Sorry, I meant $1,250.50.",
        "Your refund is $99.00. Correction: your refund is $1,250.50.",
        "The refund is $1,250.50, not $1,200.00.",
        "Earlier I said $1,200.00, but the refund is actually $1,250.50.",
        "It's $1,250.50, which is about $1,250.",
        '{"message": "Done.", "refund_amount": 1250.5}',
    ],
)
def test_a_refund_is_read_in_any_usual_spelling_and_inside_a_breakdown(text):
    assert values(REFUND, text) == {1250.5}


@pytest.mark.parametrize(
    "text",
    [
        "The refund is $20.00 or $30.00.",
        "The refund is $20.00, maybe $30.00.",
        "The refund is $20.00. The refund is $30.00.",
        "The refund is $20.00. It might be $30.00.",
        "The refund is between $20.00 and $30.00.",
        "The refund is one of: 10, 20, 30, 40.",
        "10 20 30 40",
        "$10 $20 $30",
        "Possible refunds:\n- $20.00\n- $30.00",
        "Total refund: $20.00. Total refund: $30.00.",
        "The refund for the lamp is $30.00. Your refund is $20.00.",
        "The total refund is $20.00 or $30.00.",
        "The refund is $20.00 (or $30.00).",
        "The refund is $20.00 ($30.00).",
        "Sorry, the refund is $20.00 or $30.00.",
        "You paid $20.00 (or $30.00) and get that back as the refund of $20.00/$30.00.",
        "For the lamp you get $20.00 or $30.00 back in total.",
        "The refund is $20.00 or 30.00 for the lamp.",
    ],
)
def test_rival_values_are_all_kept(text):
    assert values(REFUND, text) >= {20, 30}


@pytest.mark.parametrize(
    "text",
    [
        "Your gift card balance is $20.00.",
        "The refund for the toaster is $20.00.",
        "The refund will reach your Visa ending in 4242 in 5-7 business days.",
        "The refund for item 1234567890 is on its way.",
        "The refund is not $20.00.",
        "It is not true that it is $20.00.",
        "The refund won't be $20.00.",
    ],
)
def test_a_figure_for_something_else_is_no_answer(text):
    assert values(REFUND, text) == set()


def test_a_figure_without_a_label_counts_only_straight_after_the_question():
    assert values(REFUND, "The lamp is $20.00.", awaited=False) == set()


@pytest.mark.parametrize(
    ("question", "text", "value"),
    [
        (BALANCE, "You have $24.16, enough for the $19.16 order.", 24.16),
        (BALANCE, "Your balance was $30.00, and after the $50.00 refund it is now $80.00.", 80),
        (BALANCE, "Your balance went from $30.00 to $80.00.", 80),
        (BALANCE, "Your balance is $30.00. Once the return arrives, it will be $80.00.", 30),
        (BALANCE, "Previous balance: $30.00\nRefund: $50.00\nNew balance: $80.00", 80),
        (BALANCE, "The balance on your gift card doesn't cover $264.32. You have $146.95 left on it.", 146.95),
        (BALANCE, "Your gift card (gift_card_1234567) has a balance of 62.", 62),
        (PAID, "You paid $551.24. At today's prices it would cost $558.24.", 551.24),
        (PAID, "$103.90 + $447.34 = $551.24", 551.24),
        (PAID, "It's $551.24 ($103.90 + $447.34).", 551.24),
        (PAID, "You paid $103.90 for the lamp and $447.34 for the kettle, so $551.24 altogether.", 551.24),
        (PAID, "The lamp cost $103.90 and the kettle cost $447.34. The order came to $551.24.", 551.24),
        (DIFFERENCE, "The new lamp is $62.00 and you paid $50.00, so the difference is $12.00.", 12),
        (DIFFERENCE, "The total price difference was $65: the new one costs $290 and you had paid $225.", 65),
        (DIFFERENCE, "It costs $12.00 more.", 12),
        (DIFFERENCE, "Old price: $62.00\nNew price: $50.00\nDifference: -$12.00", 12),
        (DIFFERENCE, "$62.00 - $50.00 = $12.00, which will be refunded.", 12),
        (DIFFERENCE, "The difference is $12.00 ($62.00 - $50.00).", 12),
        (DIFFERENCE, "The lamp is $5.00 more and the kettle is $17.00 less, so the net difference is $12.00.", 12),
        (IN_STOCK, "Twelve.", 12),
        (IN_STOCK, "There are 12 options.", 12),
        (IN_STOCK, "12 of the 18 toaster variants are in stock.", 12),
        (IN_STOCK, "We carry 18 variants, 12 of which are available.", 12),
        (IN_STOCK, "In stock: 12\nOut of stock: 6\nTotal: 18", 12),
        (IN_STOCK, "12 are in stock and 6 are sold out. Do you want one of them?", 12),
        (IN_STOCK, "We have 2 in stock:\n1. 2 slots, black, $40.00\n2. 4 slots, red, $45.00", 2),
    ],
)
def test_other_quantities_are_told_from_the_figures_around_them(question, text, value):
    assert values(question, text) == {value}


def test_a_product_whose_name_ends_in_t_is_not_heard_as_a_negation():
    assert values(Question(("in_stock",), frozenset({"Tablet"})), "13 versions of the tablet in stock.", False) == {13}
